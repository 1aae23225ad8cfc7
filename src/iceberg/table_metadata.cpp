#include "iceberg/table_metadata.h"

#include <algorithm>

#include <boost/unordered/unordered_flat_set.hpp>

#include "base/error.h"
#include "base/ids.h"
#include "iceberg/id_list.h"
#include "iceberg/json_bounds.h"
#include "iceberg/properties.h"

namespace nilas::iceberg {
namespace {

constexpr std::int64_t default_previous_versions = 100;

void check_identity(const TableMetadata& table) {
  check_supported(table.format_version);
  if (table.uuid.empty() && table.format_version > 1)
    refuse("A table needs a UUID in format v{}", table.format_version);
  if (!table.uuid.empty() && !is_uuid(table.uuid)) refuse("Invalid table UUID: {}", table.uuid);
  if (table.location.empty()) refuse("A table needs a location");
  check_string_length(table.location, "the location");
}

void check_layout(const TableMetadata& table) {
  check_unique_ids(table.schemas, "schema");
  check_unique_ids(table.specs, "partition spec");
  check_unique_ids(table.sort_orders, "sort order");
  const Schema& current = table.current_schema();
  check_writable(table.default_spec(), current);
  check_writable(table.default_sort_order(), current);
  for (const Schema& schema : table.schemas) {
    if (schema.highest_field_id() > table.last_column_id) {
      refuse("Schema {} has a field id above the table's last column id, {}", schema.id(), table.last_column_id);
    }
  }
  for (const PartitionSpec& spec : table.specs) {
    check_readable(spec, current);
    if (!spec.fields.empty() && spec.highest_field_id() > table.last_partition_id) {
      refuse("Spec {} has a field id above the table's last partition id, {}", spec.id, table.last_partition_id);
    }
  }
  for (const SortOrder& order : table.sort_orders) {
    if (order.fields.empty() != (order.id == 0)) refuse("Sort order id 0 is for the unsorted order, and for no other");
  }
}

void check_snapshots(const TableMetadata& table) {
  if (table.last_sequence_number < 0 || table.next_row_id < 0) {
    refuse("A table's last sequence number and next row id cannot be negative");
  }
  boost::unordered_flat_set<std::int64_t> ids(table.snapshots.size());
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (!ids.insert(snapshot->id).second) refuse("More than one snapshot has id {}", snapshot->id);
    if (snapshot->sequence_number > table.last_sequence_number) {
      refuse("Snapshot {} has sequence number {}, above the table's last, {}", snapshot->id, snapshot->sequence_number,
             table.last_sequence_number);
    }
  }
  for (const auto& [name, ref] : table.refs) {
    if (!ids.contains(ref.snapshot_id)) refuse("Ref {} names snapshot {}, which does not exist", name, ref.snapshot_id);
  }
}

template <typename Entry>
void check_log(const std::vector<Entry>& log, std::int64_t last_updated_ms, std::string_view what) {
  std::int64_t previous_ms = 0;
  const auto step_to = [&](std::int64_t ms) {
    if (ms < 0 || previous_ms - ms > log_tolerance_ms) {
      refuse("The {} and the time of the last update run backwards, from {} to {}", what, previous_ms, ms);
    }
    previous_ms = ms;
  };
  for (const Entry& entry : log) step_to(entry.timestamp_ms);
  step_to(last_updated_ms);
}

void check_keys(const std::vector<EncryptionKey>& keys) {
  boost::unordered_flat_set<std::string_view> ids;
  for (const EncryptionKey& key : keys) {
    if (!ids.insert(key.id).second) refuse("More than one encryption key has id {}", key.id);
  }
}

}  // namespace

const Schema* TableMetadata::find_schema(std::int32_t id) const {
  return find_by_id(schemas, id);
}

const PartitionSpec* TableMetadata::find_spec(std::int32_t id) const {
  return find_by_id(specs, id);
}

const SortOrder* TableMetadata::find_sort_order(std::int32_t id) const {
  return find_by_id(sort_orders, id);
}

const Snapshot* TableMetadata::find_snapshot(std::int64_t id) const {
  const auto found = std::ranges::find_last(snapshots, id, &Snapshot::id);
  return found.empty() ? nullptr : found.front().get();
}

const Schema& TableMetadata::current_schema() const {
  return at_id(schemas, current_schema_id, "schema");
}

const PartitionSpec& TableMetadata::default_spec() const {
  return at_id(specs, default_spec_id, "partition spec");
}

const SortOrder& TableMetadata::default_sort_order() const {
  return at_id(sort_orders, default_sort_order_id, "sort order");
}

const Snapshot* TableMetadata::current_snapshot() const {
  const auto main = refs.find(main_branch);
  return main == refs.end() ? nullptr : find_snapshot(main->second.snapshot_id);
}

void check_supported(std::int64_t format_version) {
  if (format_version < 1 || format_version > newest_format_version) {
    refuse("Unsupported format version: v{} (supported: v1 to v{})", format_version, newest_format_version);
  }
}

std::string without_trailing_slashes(std::string location) {
  location.erase(location.find_last_not_of('/') + 1);
  return location;
}

void validate(const TableMetadata& table) {
  check_identity(table);
  check_layout(table);
  check_snapshots(table);
  check_log(table.snapshot_log, table.last_updated_ms, "snapshot log");
  check_log(table.metadata_log, table.last_updated_ms, "metadata log");
  check_keys(table.encryption_keys);
}

void supersede(TableMetadata& next, std::string previous_location, std::int64_t previous_last_updated_ms) {
  std::vector<MetadataLogEntry>& log = next.metadata_log;
  const std::int64_t timestamp_ms = std::max(previous_last_updated_ms, log.empty() ? 0 : log.back().timestamp_ms);
  log.push_back({.timestamp_ms = timestamp_ms, .file = std::move(previous_location)});
  next.last_updated_ms = std::max(next.last_updated_ms, timestamp_ms);
  const std::int64_t wanted =
      integer_property(next.properties, "write.metadata.previous-versions-max", default_previous_versions);
  log.erase(log.begin(), log.end() - std::clamp<std::int64_t>(wanted, 1, std::ssize(log)));
}

}  // namespace nilas::iceberg
