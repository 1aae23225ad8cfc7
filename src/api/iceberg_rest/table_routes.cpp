#include "api/iceberg_rest/entry_operations.h"
#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/metadata_reply.h"
#include "api/iceberg_rest/protocol.h"
#include "api/iceberg_rest/storage_access.h"
#include "api/idempotency.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/create.h"
#include "catalog/lifecycle.h"
#include "http/conditions.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::iceberg_rest {
namespace {

using access::Privilege;
using iceberg::SnapshotSelection;
constexpr catalog::EntryKind table_kind = catalog::EntryKind::table;

http::Response create_table(Call& call) {
  JsonFields fields = call.fields();
  const auto name = fields.required<std::string>("name");
  const catalog::Namespace space = authorized_for_new(call, table_kind, name);
  const iceberg::TableDefinition definition = iceberg::parse_table_definition(call.json());
  const std::string location = fields.optional<std::string>("location").value_or("");
  if (!fields.optional<bool>("stage-create").value_or(false)) {
    return load_reply(call, catalog::create_table(call.catalog, call.origin, space, name, definition, {}, location));
  }
  call.action = "StageTable";
  return load_reply(call, catalog::stage_table(call.catalog, call.origin, space, name, definition, location));
}

http::Response replay_creation(Call& call, std::string_view id) {
  if (!call.fields().optional<bool>("stage-create").value_or(false)) return Tables::replay_load(call, id);
  return load_reply(call, catalog::describe_staged(entry_of_receipt(call, table_kind, id),
                                                   iceberg::parse_table_definition(call.json())));
}

SnapshotSelection selection_of(const Call& call) {
  const std::string wanted = to_lower(call.parameter("snapshots").value_or("all"));
  if (wanted != "all" && wanted != "refs") refuse("The parameter snapshots must be all or refs, not '{}'", wanted);
  return wanted == "all" ? SnapshotSelection::all : SnapshotSelection::refs;
}

http::Response load_table(Call& call) {
  catalog::Entry table = authorized_entry(call, table_kind, {Privilege::select});
  const SnapshotSelection selection = selection_of(call);
  call.services.traffic.note_load(table);
  if (const std::optional<std::string_view> known = call.request.header("if-none-match")) {
    const std::string etag = load_etag(call, table, selection);
    if (http::etag_matches(*known, etag)) return {.status = 304, .headers = {{"ETag", etag}}};
  }
  return load_reply(call, catalog::load(call.catalog, std::move(table)), selection);
}

http::Response load_credentials(Call& call) {
  return credentials_response(call, authorized_entry(call, table_kind, {Privilege::select}));
}

http::Response unregister_table(Call& call) {
  // Loaded first, so that a table whose metadata cannot be read is left as it is.
  const catalog::Loaded seen =
      catalog::load(call.catalog, authorized_entry(call, table_kind, {Privilege::select, Privilege::drop}));
  return metadata_reply(catalog::load(call.catalog, catalog::unregister_entry(call.catalog, call.origin, seen.entry)));
}

http::Response replay_unregister(Call& call, std::string_view id) {
  return metadata_reply(catalog::load(call.catalog, entry_of_receipt(call, table_kind, id)));
}

http::Response report_metrics(Call& call) {
  authorized_entry(call, table_kind, {Privilege::select});
  JsonFields fields = call.fields();
  const auto type = fields.required<std::string>("report-type");
  if (type != "scan-report" && type != "commit-report") refuse("'report-type' must be scan-report or commit-report");
  log::at(log::Level::debug, "A {} on {}: {}", type, call.subject, to_text(fields.required<json::object>("metrics")));
  return no_content();
}

}  // namespace

std::vector<Route> table_routes() {
  constexpr std::string_view all = "/v1/{prefix}/namespaces/{namespace}/tables";
  constexpr std::string_view one = "/v1/{prefix}/namespaces/{namespace}/tables/{table}";
  return {
      {"GET", one, "LoadTable", load_table},
      {"HEAD", one, "TableExists", Tables::exists},
      {"DELETE", one, "DropTable", Tables::drop, replay_no_content},
      {"GET", all, "ListTables", Tables::list},
      {"POST", all, "CreateTable", create_table, replay_creation},
      {"POST", "/v1/{prefix}/tables/rename", "RenameTable", Tables::rename, replay_no_content},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/register", "RegisterTable", Tables::register_existing,
       Tables::replay_load},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/unregister", "UnregisterTable", unregister_table,
       replay_unregister},
      {"GET", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/credentials", "LoadCredentials", load_credentials},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/metrics", "ReportMetrics", report_metrics},
  };
}

}  // namespace nilas::api::iceberg_rest
