#include "catalog/scan_planning.h"

#include "base/error.h"
#include "catalog/objects.h"
#include "iceberg/scan/scan_token.h"

namespace nilas::catalog {
namespace {

iceberg::ScanPage plan_page(Catalog& catalog, const Loaded& table, const iceberg::Scan& scan) {
  const auto read_file = [&](const std::string& uri) {
    return read_own_file(catalog, table.entry, uri, limits::manifest_file_bytes);
  };
  return iceberg::plan_page(
      {.table = table.metadata->table(), .table_id = table.entry.id, .read_file = read_file, .cache = catalog.scans},
      scan);
}

/// An id goes in a URL, so a scan with a long filter gets this one, which can only be cancelled.
std::string id_of_long_plans(const Loaded& table) {
  return "long-" + table.entry.id;
}

iceberg::Scan scan_of(const Loaded& table, std::string_view token, ErrorKind missing) {
  std::optional<iceberg::Scan> scan = iceberg::parse_scan_token(table.entry.id, table.metadata->table(), token);
  if (!scan) {
    fail(missing, "The {} is not one of {}, or its snapshot has expired: plan the scan again",
         missing == ErrorKind::no_such_plan ? "plan" : "plan task", table.entry.name.spelled());
  }
  return *std::move(scan);
}

}  // namespace

Plan plan_scan(Catalog& catalog, const Loaded& table, const json::value& request) {
  const iceberg::Scan scan = iceberg::parse_scan_request(table.metadata->table(), request);
  std::string id = iceberg::scan_token(table.entry.id, scan);
  if (id.size() > limits::plan_id_bytes) id = id_of_long_plans(table);
  return {.id = std::move(id), .first_page = plan_page(catalog, table, scan)};
}

iceberg::ScanPage fetch_plan(Catalog& catalog, const Loaded& table, std::string_view plan_id) {
  if (plan_id == id_of_long_plans(table)) {
    fail(ErrorKind::no_such_plan, "A plan with a long filter is not kept: use the reply that made it, or plan again");
  }
  return plan_page(catalog, table, scan_of(table, plan_id, ErrorKind::no_such_plan));
}

void cancel_plan(const Loaded& table, std::string_view plan_id) {
  if (plan_id != id_of_long_plans(table)) scan_of(table, plan_id, ErrorKind::no_such_plan);
}

iceberg::ScanPage fetch_scan_tasks(Catalog& catalog, const Loaded& table, std::string_view plan_task) {
  return plan_page(catalog, table, scan_of(table, plan_task, ErrorKind::no_such_plan_task));
}

}  // namespace nilas::catalog
