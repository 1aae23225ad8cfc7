#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// A part of a scan: from one live file of one manifest, up to but not including another manifest.
struct ScanRange {
  std::size_t manifest = 0;
  std::size_t file = 0;
  std::size_t end_manifest = std::numeric_limits<std::int32_t>::max();
};

/// A request to plan, pinned to a snapshot and a schema so that later commits do not change its result.
struct Scan {
  /// Nothing for a table that has no snapshot.
  std::optional<std::int64_t> snapshot_id;
  /// For an incremental scan: only the files that appends added after this snapshot.
  std::optional<std::int64_t> after_snapshot_id;
  std::int32_t schema_id = 0;
  json::value filter = true;
  bool case_sensitive = true;
  /// Ascending.
  std::vector<std::int32_t> stats_columns;
  /// The scan may stop once its files surely hold this many matching rows.
  std::optional<std::int64_t> min_rows;
  ScanRange range;
};

/// Reads a PlanTableScanRequest. Its filter is checked when the scan is planned. Throws `invalid`.
Scan parse_scan_request(const TableMetadata& table, const json::value& request);

/// The appends that an incremental scan covers, newest first. Throws `invalid` when its end does not descend from its
/// start through snapshots that the table still has.
std::vector<const Snapshot*> appends_of(const TableMetadata& table, const Scan& scan);

}  // namespace nilas::iceberg
