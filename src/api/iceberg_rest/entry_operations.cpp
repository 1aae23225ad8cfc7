#include "api/iceberg_rest/entry_operations.h"

#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/metadata_reply.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"
#include "catalog/register.h"
#include "maintenance/settings.h"

namespace nilas::api::iceberg_rest {

using access::Privilege;
using catalog::EntryKind;

template <EntryKind Kind>
http::Response EntryOperations<Kind>::list(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  catalog::Visibility visibility(call.catalog, call.caller);
  visibility.require(space.resource());
  const auto page =
      catalog::list_entries(call.catalog, Kind, space.bucket, space.levels, requested_page(call, visibility));
  const json::array levels = to_json(space.levels);
  json::array identifiers;
  for (const catalog::Entry& entry : page.items) {
    identifiers.emplace_back(json::object{{"namespace", levels}, {"name", entry.name.name}});
  }
  return page_response("identifiers", std::move(identifiers), page.next);
}

template <EntryKind Kind>
http::Response EntryOperations<Kind>::exists(Call& call) {
  authorized_entry(call, Kind, {Privilege::describe});
  return no_content();
}

template <EntryKind Kind>
http::Response EntryOperations<Kind>::drop(Call& call) {
  const catalog::Entry entry = authorized_entry(call, Kind, {Privilege::drop});
  if (call.flag("purgeRequested")) call.detail = "purge requested";
  catalog::drop_entry(call.catalog, call.origin, entry);
  return no_content();
}

template <EntryKind Kind>
http::Response EntryOperations<Kind>::rename(Call& call) {
  JsonFields fields = call.fields();
  const catalog::EntryName to = parse_identifier(call, fields.at("destination"));
  const catalog::EntryName from = parse_identifier(call, fields.at("source"));
  const catalog::Namespace space = catalog::get_namespace(call.catalog, to.bucket, to.levels);
  const catalog::Entry entry = catalog::get_entry(call.catalog, Kind, from);
  call.subject = from.spelled();
  call.detail = "to " + to.spelled();
  catalog::require_move(call.caller, entry, Privilege::alter, space);
  catalog::rename_entry(call.catalog, call.origin, entry, space, to.name);
  return no_content();
}

template <EntryKind Kind>
http::Response EntryOperations<Kind>::register_existing(Call& call) {
  JsonFields fields = call.fields();
  const auto name = fields.required<std::string>("name");
  const auto uri = fields.required<std::string>("metadata-location");
  const catalog::Namespace space = authorized_for_new(call, Kind, name);
  const catalog::Entry target = catalog::registration_target(call.catalog, Kind, {space.bucket, space.levels, name},
                                                             uri, fields.optional<bool>("overwrite").value_or(false));
  call.caller.require(access::entry_editor, target.resource());
  call.detail = uri;
  const access::Origin origin{&call.caller, [&](sql::Session& session, std::string_view id) {
                                if (target.state != catalog::EntryState::live)
                                  maintenance::switch_off_expiry(session, id);
                                call.origin.record(session, id);
                              }};
  return load_reply(call, catalog::register_entry(call.catalog, origin, target, space, name, uri));
}

template <EntryKind Kind>
http::Response EntryOperations<Kind>::replay_load(Call& call, std::string_view id) {
  return load_reply(call, catalog::load(call.catalog, entry_of_receipt(call, Kind, id)));
}

template struct EntryOperations<EntryKind::table>;
template struct EntryOperations<EntryKind::view>;

}  // namespace nilas::api::iceberg_rest
