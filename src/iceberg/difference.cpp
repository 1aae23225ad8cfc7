#include "iceberg/difference.h"

#include <algorithm>
#include <set>

namespace nilas::iceberg {
namespace {

bool has_same_definitions(const TableMetadata& a, const TableMetadata& b) {
  const auto numbers = [](const TableMetadata& table) {
    return std::tie(table.format_version, table.current_schema_id, table.default_spec_id, table.default_sort_order_id,
                    table.last_column_id);
  };
  const auto same_schema = [](const Schema& x, const Schema& y) { return x.id() == y.id() && x.same_as(y); };
  const auto same_spec = [](const PartitionSpec& x, const PartitionSpec& y) { return x.id == y.id && x.same_as(y); };
  const auto same_order = [](const SortOrder& x, const SortOrder& y) { return x.id == y.id && x.fields == y.fields; };
  return numbers(a) == numbers(b) && a.properties == b.properties &&
         std::ranges::equal(a.schemas, b.schemas, same_schema) && std::ranges::equal(a.specs, b.specs, same_spec) &&
         std::ranges::equal(a.sort_orders, b.sort_orders, same_order);
}

}  // namespace

std::vector<TableUpdate> summarize_changes(const TableMetadata& before, const TableMetadata& after) {
  std::vector<TableUpdate> updates;
  if (!has_same_definitions(before, after)) updates.emplace_back(SetProperties{});
  std::set<std::int64_t> gone;
  for (const SnapshotPtr& snapshot : before.snapshots) gone.insert(snapshot->id);
  for (const SnapshotPtr& snapshot : after.snapshots) {
    if (gone.erase(snapshot->id) == 0) updates.emplace_back(AddSnapshot{snapshot});
  }
  if (!gone.empty()) updates.emplace_back(RemoveSnapshots{{gone.begin(), gone.end()}});
  for (const auto& [name, ref] : after.refs) {
    const auto old = before.refs.find(name);
    if (old == before.refs.end() || old->second != ref) updates.emplace_back(SetSnapshotRef{name, ref});
  }
  for (const auto& [name, ref] : before.refs) {
    if (!after.refs.contains(name)) updates.emplace_back(RemoveSnapshotRef{name});
  }
  return updates;
}

}  // namespace nilas::iceberg
