#include <fmt/format.h>

#include "api/admin/names.h"
#include "api/admin/protocol.h"
#include "base/digest.h"
#include "catalog/create.h"
#include "catalog/entry_rows.h"
#include "catalog/file_commit.h"
#include "catalog/lifecycle.h"
#include "catalog/objects.h"
#include "catalog/warehouse/paths.h"
#include "maintenance/settings.h"
#include "storage/leases.h"

/// A client stages a location, sends the files there itself, and then commits the table. The server fetches nothing.
namespace nilas::api::admin {
namespace {

using catalog::EntryState;

http::Response describe_import(const catalog::Entry& table, std::string_view state) {
  return json_response(
      {{"id", table.id}, {"name", table.name.spelled()}, {"location", table.location()}, {"state", state}});
}

http::Response begin_import(Call& call) {
  JsonFields fields = call.fields();
  const catalog::EntryName name = parse_entry_name(fields.required<std::string>("table"));
  call.subject = name.spelled();
  const std::string lease = "import " + sha256_hex(fmt::format("{} {} {}", call.caller.user_id, name.spelled(),
                                                               fields.required<std::string>("source")));
  const catalog::Namespace space =
      catalog::ensure_namespace(call.catalog, call.origin, catalog::get_bucket(call.catalog, name.bucket), name.levels);
  call.caller.require({access::Privilege::create_table}, space.resource());

  std::optional<catalog::Entry> earlier = call.catalog.store.read([&](sql::Session& session) {
    return storage::lease_holder(session, lease).and_then([&](const std::string& id) {
      return catalog::find_entry_by_id(session, id);
    });
  });
  if (earlier && earlier->state == EntryState::live && earlier->name == name) return describe_import(*earlier, "done");
  const bool resumes = earlier && earlier->state == EntryState::staged && earlier->lineage == space.lineage;
  const catalog::Entry table =
      resumes ? *earlier : catalog::new_entry(call.catalog, catalog::EntryKind::table, space, name.name, call.caller);
  catalog::stage_entry(call.catalog, table, [&](sql::Session& session) {
    storage::put_lease(session, lease, table.id, catalog::staged_lifetime_ms);
    call.origin.record(session, table.id);
  });
  return describe_import(table, resumes ? "resumed" : "new");
}

http::Response finish_import(Call& call) {
  const std::optional<catalog::Entry> table = catalog::find_entry_by_id(call.catalog, call.capture("id"));
  if (!table || table->state != EntryState::staged)
    fail(ErrorKind::not_found, "There is no such import: it has ended, or has lapsed");
  call.subject = table->name.spelled();
  catalog::require_file_access(call.caller, access::Privilege::update, *table);
  call.detail = call.fields().required<std::string>("metadataLocation");
  const access::Origin origin{&call.caller, [&](sql::Session& session, std::string_view id) {
                                maintenance::switch_off_expiry(session, id);
                                call.origin.record(session, id);
                              }};
  return describe_import(
      catalog::commit_file(call.catalog, origin, *table, catalog::read_metadata(call.catalog, *table, call.detail))
          .result.entry,
      "done");
}

}  // namespace

std::vector<Route> import_routes() {
  return {
      {"POST", "/nilas/v1/imports", "BeginImport", begin_import},
      {"POST", "/nilas/v1/imports/{id}", "FinishImport", finish_import},
  };
}

}  // namespace nilas::api::admin
