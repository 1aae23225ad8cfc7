#include "api/iceberg_rest/identifiers.h"

#include "api/arn.h"
#include "api/paging.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"
#include "catalog/objects.h"

namespace nilas::api::iceberg_rest {
namespace {

constexpr std::int64_t default_page_size = 10'000;

}  // namespace

std::string bucket_name(const Call& call) {
  return bucket_of_warehouse(call.capture("prefix"));
}

catalog::Namespace namespace_in_path(const Call& call) {
  return catalog::get_namespace(call.catalog, bucket_name(call), catalog::levels_of(call.capture("namespace")));
}

catalog::EntryName name_in_path(const Call& call, catalog::EntryKind kind) {
  return {bucket_name(call), catalog::levels_of(call.capture("namespace")), call.capture(catalog::name_of(kind))};
}

catalog::Entry authorized_entry(Call& call, catalog::EntryKind kind, access::Privileges needed) {
  const catalog::EntryName name = name_in_path(call, kind);
  catalog::Entry entry = call.request.method == "GET" ? catalog::get_entry_for(call.catalog, call.caller, kind, name)
                                                      : catalog::get_entry(call.catalog, kind, name);
  call.require(needed, entry.resource());
  return entry;
}

catalog::Namespace authorized_for_new(Call& call, catalog::EntryKind kind, const std::string& name) {
  catalog::Namespace space = namespace_in_path(call);
  call.require({catalog::create_privilege(kind)}, space.resource());
  call.subject = catalog::EntryName{space.bucket, space.levels, name}.spelled();
  return space;
}

catalog::Entry entry_of_receipt(Call& call, catalog::EntryKind kind, std::string_view id) {
  std::optional<catalog::Entry> entry = catalog::find_entry_by_id(call.catalog, id);
  if (!entry || entry->state == catalog::EntryState::condemned) {
    // Any 4xx would tell the client that its commit had failed.
    fail(ErrorKind::state_unknown, "The request succeeded, but its {} has been removed since", catalog::name_of(kind));
  }
  catalog::require_file_access(call.caller, access::Privilege::select, *entry);
  return std::move(*entry);
}

catalog::EntryName parse_identifier(const Call& call, const json::value& identifier) {
  JsonFields fields(identifier, "a table identifier");
  catalog::EntryName name{bucket_name(call), fields.required<catalog::Levels>("namespace"),
                          fields.required<std::string>("name")};
  // A level that held the separator would name another namespace.
  if (!name.levels.empty()) catalog::check_levels(name.levels);
  return name;
}

catalog::PageRequest requested_page(const Call& call, catalog::Visibility& visibility) {
  const std::optional<std::string_view> token = call.request.parameter("pageToken");
  const std::optional<std::int64_t> size = call.count("pageSize");
  catalog::PageRequest request = page_after(token.value_or(""), visibility);
  if (token) request.limit = size.value_or(default_page_size);
  return request;
}

http::Response page_response(std::string_view field, json::array items, const std::optional<std::string>& next) {
  json::object body;
  body[field] = std::move(items);
  body["next-page-token"] = next ? json::value(page_token(*next)) : nullptr;
  return json_response(body);
}

}  // namespace nilas::api::iceberg_rest
