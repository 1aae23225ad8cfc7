#include "api/admin/names.h"
#include "api/admin/protocol.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"

namespace nilas::api::admin {
namespace {

using access::Privilege;
using catalog::EntryState;

json::object describe(const catalog::Entry& entry) {
  return {{"id", entry.id},
          {"name", entry.name.spelled()},
          {"kind", name_of(entry.kind)},
          {"state", name_of(entry.state)},
          {"location", entry.location()}};
}

json::object describe_removed(const Call& call, const catalog::Entry& entry) {
  json::object item = describe(entry);
  item["bytes"] = catalog::stored_bytes(call.catalog, entry);
  const bool may_free = call.caller.allows(Privilege::drop, entry.resource());
  item["mayFree"] = may_free;
  item["mayRestore"] =
      may_free && call.caller.allows(catalog::create_privilege(entry.kind), entry.namespace_resource());
  item["removedAt"] = iso_time(entry.updated_ms);
  if (entry.state == EntryState::dropped) item["expiresAt"] = iso_time(entry.updated_ms + call.catalog.trash_ms);
  return item;
}

/// Whether `parts` name the entry, or a bucket or namespace that it was in.
bool is_within(const catalog::EntryName& name, const std::vector<std::string>& parts) {
  std::vector<std::string> whole{name.bucket};
  whole.append_range(name.levels);
  whole.push_back(name.name);
  return std::ranges::mismatch(parts, whole).in1 == parts.end();
}

http::Response list_trash(Call& call) {
  const auto within = call.parameter("within").transform(catalog::parse_spelled).value_or(std::vector<std::string>{});
  json::array entries;
  for (const catalog::Entry& entry : catalog::list_trash(call.catalog)) {
    if (is_within(entry.name, within) && call.caller.allows(Privilege::describe, entry.resource())) {
      entries.emplace_back(describe_removed(call, entry));
    }
  }
  return json_response({{"entries", std::move(entries)}});
}

catalog::Entry removed_entry(Call& call) {
  const std::string id = call.capture("id");
  std::optional<catalog::Entry> entry = catalog::find_entry_by_id(call.catalog, id);
  if (!entry || (entry->state != EntryState::dropped && entry->state != EntryState::unregistered)) {
    fail(ErrorKind::not_found, "Nothing in the trash has the id {}; 'nilas trash list' shows what is there", id);
  }
  call.require({Privilege::drop}, entry->resource());
  return std::move(*entry);
}

catalog::Namespace destination(Call& call, const catalog::EntryName& name) {
  if (!catalog::find_bucket(call.catalog, name.bucket)) {
    fail(ErrorKind::no_such_bucket, "The bucket {0} no longer exists. Make it again first: nilas bucket create {0}",
         name.bucket);
  }
  std::optional<catalog::Namespace> space = call.catalog.store.read(
      [&](sql::Session& session) { return catalog::find_namespace(session, name.bucket, name.levels); });
  if (!space) {
    const std::string spelled = catalog::spell(name.bucket, name.levels);
    fail(ErrorKind::no_such_namespace,
         "The namespace {} does not exist. Restore into another with --as, or make it first: nilas namespace create {}",
         spelled, shell_word(spelled));
  }
  return std::move(*space);
}

http::Response restore(Call& call) {
  const catalog::Entry entry = removed_entry(call);
  const catalog::EntryName name =
      call.fields().optional<std::string>("name").transform(parse_entry_name).value_or(entry.name);
  if (name.bucket != entry.name.bucket) refuse("It can be restored only in its own bucket, {}", entry.name.bucket);
  const catalog::Namespace space = destination(call, name);
  catalog::require_move(call.caller, entry, Privilege::drop, space);
  if (catalog::find_entry(call.catalog, name)) {
    fail(ErrorKind::already_exists,
         "The name {} is in use. Restore under another with --as, or rename or drop what has it now.", name.spelled());
  }
  if (name != entry.name) call.detail = "as " + name.spelled();
  return json_response(describe(catalog::restore_entry(call.catalog, call.origin, entry, space, name.name)));
}

http::Response free_for_good(Call& call) {
  const catalog::Entry entry = removed_entry(call);
  const json::object freed = describe_removed(call, entry);
  call.detail = entry.id;
  catalog::free_entry(call.catalog, call.origin, entry);
  return json_response(freed);
}

}  // namespace

std::vector<Route> trash_routes() {
  return {
      {"GET", "/nilas/v1/trash", "ListTrash", list_trash},
      {"POST", "/nilas/v1/trash/{id}/restore", "RestoreFromTrash", restore},
      {"DELETE", "/nilas/v1/trash/{id}", "FreeFromTrash", free_for_good},
  };
}

}  // namespace nilas::api::admin
