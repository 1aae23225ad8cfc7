#include <fmt/format.h>

#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/protocol.h"
#include "catalog/scan_planning.h"

namespace nilas::api::iceberg_rest {
namespace {

catalog::Loaded readable_table(Call& call) {
  return catalog::load(call.catalog, authorized_entry(call, catalog::EntryKind::table, {access::Privilege::select}));
}

/// `first_fields` are JSON, each followed by a comma.
http::Response page_reply(iceberg::ScanPage page, std::string_view first_fields) {
  http::Response response = http::text_response(
      200, "application/json",
      fmt::format(R"({{{}"plan-tasks":{},"delete-files":)", first_fields, to_text(to_json(page.plan_tasks))));
  response.append(std::move(page.delete_files));
  response.append(R"(,"file-scan-tasks":)");
  response.append(std::move(page.file_scan_tasks));
  response.append("}");
  return response;
}

http::Response plan_scan(Call& call) {
  const catalog::Loaded table = readable_table(call);
  catalog::Plan plan = catalog::plan_scan(call.catalog, table, call.json());
  return page_reply(std::move(plan.first_page), fmt::format(R"("status":"completed","plan-id":"{}",)", plan.id));
}

http::Response fetch_plan(Call& call) {
  return page_reply(catalog::fetch_plan(call.catalog, readable_table(call), call.capture("plan-id")),
                    R"("status":"completed",)");
}

http::Response cancel_plan(Call& call) {
  catalog::cancel_plan(readable_table(call), call.capture("plan-id"));
  return no_content();
}

http::Response fetch_tasks(Call& call) {
  const catalog::Loaded table = readable_table(call);
  return page_reply(catalog::fetch_scan_tasks(call.catalog, table, call.fields().required<std::string>("plan-task")),
                    "");
}

}  // namespace

// None of these changes anything, so a repeat with the same Idempotency-Key is simply served again.
std::vector<Route> scan_routes() {
  constexpr std::string_view plan = "/v1/{prefix}/namespaces/{namespace}/tables/{table}/plan/{plan-id}";
  return {
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/plan", "PlanTableScan", plan_scan},
      {"GET", plan, "FetchPlanningResult", fetch_plan},
      {"DELETE", plan, "CancelPlanning", cancel_plan},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/tables/{table}/tasks", "FetchScanTasks", fetch_tasks},
  };
}

}  // namespace nilas::api::iceberg_rest
