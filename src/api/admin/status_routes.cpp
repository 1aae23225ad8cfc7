#include "api/admin/protocol.h"
#include "base/version.h"
#include "catalog/entry_rows.h"
#include "catalog/space.h"
#include "maintenance/inspect/attention.h"
#include "maintenance/scheduler.h"

namespace nilas::api::admin {
namespace {

http::Response get_status(Call& call) {
  const auto shows = [&](const catalog::Entry& table) {
    return call.caller.allows(access::Privilege::describe, table.resource());
  };
  json::array attention;
  for (const maintenance::Concern& concern : maintenance::find_concerns(call.catalog, shows)) {
    attention.emplace_back(json::object{{"table", concern.table.name.spelled()},
                                        {"job", name_of(concern.job)},
                                        {"failing", concern.is_failure},
                                        {"reason", concern.reason}});
  }
  json::array running;
  for (const maintenance::Run& run : call.services.scheduler.current_runs(std::nullopt)) {
    const std::optional<catalog::Entry> table = catalog::find_entry_by_id(call.catalog, run.table_id);
    if (table && shows(*table)) running.emplace_back(run_json(run)).as_object()["table"] = table->name.spelled();
  }
  const storage::Space disk = call.catalog.objects.space();
  json::object status{{"version", version()},
                      {"diskIsLow", catalog::is_running_low(disk)},
                      {"running", std::move(running)},
                      {"attention", std::move(attention)}};
  if (!call.catalog.objects.is_remote())
    status.insert({{"diskFreeBytes", disk.free_bytes}, {"diskBytes", disk.total_bytes}});
  return json_response(status);
}

}  // namespace

std::vector<Route> status_routes() {
  return {{"GET", "/nilas/v1/status", "GetStatus", get_status}};
}

}  // namespace nilas::api::admin
