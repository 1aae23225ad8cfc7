#include "maintenance/expiry/unused_definitions.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace nilas::maintenance {
namespace {

using iceberg::SnapshotPtr;
using iceberg::TableMetadata;
using Ids = std::set<std::int32_t>;

Ids unused_specs(const TableMetadata& table, std::span<const SnapshotPtr> kept, const SnapshotPtr& settled,
                 const ReadNeeds& read_needs) {
  if (table.specs.size() == 1) return {};
  const Ids& used_then = read_needs(settled).spec_ids;
  Ids unused;
  for (const iceberg::PartitionSpec& spec : table.specs) {
    if (spec.id != table.default_spec_id && used_then.upper_bound(spec.id) != used_then.end()) unused.insert(spec.id);
  }
  for (auto snapshot = kept.begin(); snapshot != kept.end() && !unused.empty(); ++snapshot) {
    for (const std::int32_t id : read_needs(*snapshot).spec_ids) unused.erase(id);
  }
  return unused;
}

/// The columns that sort orders, and the specs that stay, are made from.
Ids source_columns(const TableMetadata& table, const Ids& unused_spec_ids) {
  Ids sources;
  for (const iceberg::PartitionSpec& spec : table.specs) {
    if (unused_spec_ids.contains(spec.id)) continue;
    for (const iceberg::PartitionField& field : spec.fields) sources.insert(field.source_id);
  }
  for (const iceberg::SortOrder& order : table.sort_orders) {
    for (const iceberg::SortField& field : order.fields) sources.insert(field.source_id);
  }
  return sources;
}

/// Adds the schema's columns to `known`, and returns those that were not there.
std::vector<std::int32_t> learn_columns(const iceberg::Schema& schema, Ids& known) {
  std::vector<std::int32_t> fresh;
  for (std::vector<const iceberg::Type*> waiting{&schema.root()}; !waiting.empty();) {
    const iceberg::Type* type = waiting.back();
    waiting.pop_back();
    for (const iceberg::Field& field : type->fields) {
      if (known.insert(field.id).second) fresh.push_back(field.id);
      waiting.push_back(&field.type);
    }
  }
  return fresh;
}

Ids unused_schemas(const TableMetadata& table, std::span<const SnapshotPtr> kept, const SnapshotPtr& settled,
                   const Ids& sources, const ReadNeeds& read_needs) {
  Ids unused;
  for (const iceberg::Schema& schema : table.schemas) {
    if (schema.id() != table.current_schema_id && schema.id() < settled->schema_id) unused.insert(schema.id());
  }
  for (const SnapshotPtr& snapshot : kept) {
    if (!snapshot->schema_id) return {};
    unused.erase(*snapshot->schema_id);
  }
  std::optional<bool> has_deletes;
  const auto is_needed = [&](std::int32_t column) {
    if (sources.contains(column)) return true;
    if (!has_deletes) {
      has_deletes = std::ranges::any_of(kept, [&](const SnapshotPtr& each) { return read_needs(each).has_deletes; });
    }
    return *has_deletes;
  };
  // Readers take a dropped column's type from the last schema that had it.
  Ids known;
  learn_columns(table.current_schema(), known);
  for (const iceberg::Schema& schema : std::views::reverse(table.schemas)) {
    if (unused.empty()) break;
    const std::vector<std::int32_t> last_here = learn_columns(schema, known);
    if (unused.contains(schema.id()) && std::ranges::any_of(last_here, is_needed)) unused.erase(schema.id());
  }
  return unused;
}

}  // namespace

UnusedDefinitions unused_definitions(const TableMetadata& table, std::span<const std::int64_t> expired,
                                     std::int64_t settled_ms, const ReadNeeds& read_needs) {
  const std::unordered_set<std::int64_t> gone(expired.begin(), expired.end());
  std::vector<SnapshotPtr> kept;
  SnapshotPtr settled;
  bool all_settled = true;
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (!gone.contains(snapshot->id)) kept.push_back(snapshot);
    all_settled = all_settled && snapshot->timestamp_ms <= settled_ms;
    if (all_settled) settled = snapshot;
  }
  if (!settled) return {};
  const Ids specs = unused_specs(table, kept, settled, read_needs);
  const Ids schemas = unused_schemas(table, kept, settled, source_columns(table, specs), read_needs);
  return {{schemas.begin(), schemas.end()}, {specs.begin(), specs.end()}};
}

}  // namespace nilas::maintenance
