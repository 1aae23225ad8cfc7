#include "iceberg/ancestry.h"

#include <ranges>

namespace nilas::iceberg {

bool descends_from(const TableMetadata& table, std::int64_t snapshot_id, std::int64_t ancestor_id) {
  std::optional<std::int64_t> reached = snapshot_id;
  // A parent comes before its child, so one pass backwards follows the chain.
  for (const SnapshotPtr& snapshot : table.snapshots | std::views::reverse) {
    if (reached == ancestor_id) break;
    if (snapshot->id == reached) reached = snapshot->parent_id;
  }
  return reached == ancestor_id;
}

}  // namespace nilas::iceberg
