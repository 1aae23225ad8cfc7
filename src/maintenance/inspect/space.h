#pragma once

#include "maintenance/compaction/table_files.h"

/// What people ask about tables' contents and health. Nothing here changes anything.
namespace nilas::maintenance {

/// The data files of the current snapshot, then its delete files. False when `visit` ended it by returning false.
bool each_current_file(catalog::Catalog& catalog, const catalog::Loaded& table,
                       const std::function<bool(const LiveFile&)>& visit);

/// The data files that are smaller than `below_bytes`, and not in the class before.
struct SizeClass {
  std::int64_t below_bytes = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
};

/// The three add up to all that is stored under the table's location.
struct TableSpace {
  /// The current metadata file, and all that the current snapshot needs.
  std::int64_t live_bytes = 0;
  /// Files of other snapshots, and earlier metadata, until the sweep marks them.
  std::int64_t history_bytes = 0;
  /// Files that the sweep has marked, and uploads that no commit has named.
  std::int64_t waiting_bytes = 0;
  std::vector<SizeClass> sizes;
};

TableSpace measure_space(catalog::Catalog& catalog, const catalog::Loaded& table);

}  // namespace nilas::maintenance
