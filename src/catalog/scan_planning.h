#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/scan/planner.h"

/// Server-side scan planning. A plan is complete when it is made and is kept nowhere: its id and its tasks describe
/// it. Only files within the table's own location are ever opened.
namespace nilas::catalog {

struct Plan {
  std::string id;
  iceberg::ScanPage first_page;
};

/// `request` is a PlanTableScanRequest. Throws `invalid` for a bad one, or for a damaged manifest.
Plan plan_scan(Catalog& catalog, const Loaded& table, const json::value& request);

/// The first page again. Throws `no_such_plan` when the id is not one of this table's, its snapshot has expired, or
/// its filter was too long for the id to hold.
iceberg::ScanPage fetch_plan(Catalog& catalog, const Loaded& table, std::string_view plan_id);

/// There is nothing to release. Throws `no_such_plan` when the id is not one of this table's.
void cancel_plan(const Loaded& table, std::string_view plan_id);

/// Throws `no_such_plan_task` when the task is not one of this table's, or its snapshot has expired.
iceberg::ScanPage fetch_scan_tasks(Catalog& catalog, const Loaded& table, std::string_view plan_task);

}  // namespace nilas::catalog
