#include <unordered_set>

#include "iceberg/json_parts.h"
#include "iceberg/json_writer.h"
#include "iceberg/table_metadata.h"

namespace nilas::iceberg {
namespace {

void append_snapshot_log_entry(const SnapshotLogEntry& entry, std::string& text) {
  text += R"({"timestamp-ms":)";
  append_number(entry.timestamp_ms, text);
  text += R"(,"snapshot-id":)";
  append_number(entry.snapshot_id, text);
  text += '}';
}

void append_metadata_log_entry(const MetadataLogEntry& entry, std::string& text) {
  text += R"({"timestamp-ms":)";
  append_number(entry.timestamp_ms, text);
  text += R"(,"metadata-file":)";
  append_string(entry.file, text);
  text += '}';
}

constexpr auto append_serialized = [](const auto& part, std::string& text) { text += part.json_text; };

std::vector<const Snapshot*> select_snapshots(const TableMetadata& table, SnapshotSelection selection) {
  std::unordered_set<std::int64_t> named;
  if (selection == SnapshotSelection::refs) {
    for (const auto& [name, ref] : table.refs) named.insert(ref.snapshot_id);
  }
  std::vector<const Snapshot*> selected;
  selected.reserve(table.snapshots.size());
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (selection == SnapshotSelection::all || named.contains(snapshot->id)) selected.push_back(snapshot.get());
  }
  return selected;
}

/// A little more than the text will usually take, so that it is allocated once and the cache wastes little.
std::size_t expected_bytes(const TableMetadata& table, const std::vector<const Snapshot*>& snapshots) {
  constexpr std::size_t entry_bytes = 68;
  std::size_t bytes = 640 + table.location.size() + (entry_bytes * table.snapshot_log.size());
  for (const Snapshot* snapshot : snapshots) bytes += snapshot->json_text.size() + 1;
  for (const Schema& schema : table.schemas) bytes += schema.json_text().size() + 1;
  if (table.format_version == 1) bytes += table.current_schema().json_text().size();
  for (const PartitionSpec& spec : table.specs) bytes += entry_bytes * (1 + (3 * spec.fields.size()));
  for (const SortOrder& order : table.sort_orders) bytes += entry_bytes * (1 + (2 * order.fields.size()));
  for (const auto& [key, value] : table.properties) bytes += key.size() + value.size() + (value.size() / 4) + 6;
  for (const auto& [name, ref] : table.refs) bytes += name.size() + (2 * entry_bytes);
  for (const MetadataLogEntry& entry : table.metadata_log) bytes += entry.file.size() + entry_bytes;
  for (const StatisticsFile& file : table.statistics) bytes += file.json_text.size() + 1;
  for (const StatisticsFile& file : table.partition_statistics) bytes += file.json_text.size() + 1;
  for (const EncryptionKey& key : table.encryption_keys) bytes += key.json_text.size() + 1;
  return bytes;
}

void write_layout(const TableMetadata& table, JsonWriter& writer) {
  if (table.format_version == 1) {
    writer.serialized("schema", table.current_schema().json_text());
    writer.serialized("partition-spec", to_text(spec_json(table.default_spec()).at("fields")));
  }
  writer.number("last-column-id", table.last_column_id);
  writer.number("current-schema-id", table.current_schema_id);
  writer.array("schemas", table.schemas, [](const Schema& schema, std::string& text) { text += schema.json_text(); });
  writer.number("default-spec-id", table.default_spec_id);
  writer.serialized("partition-specs", to_text(array_of(table.specs, spec_json)));
  writer.number("last-partition-id", table.last_partition_id);
  writer.number("default-sort-order-id", table.default_sort_order_id);
  writer.serialized("sort-orders", to_text(array_of(table.sort_orders, order_json)));
}

void write_refs(const TableMetadata& table, JsonWriter& writer) {
  if (const auto main = table.refs.find(main_branch); main != table.refs.end()) {
    writer.number("current-snapshot-id", main->second.snapshot_id);
  } else {
    // Older readers of v1 and v2 need the number.
    writer.serialized("current-snapshot-id", table.format_version < 3 ? "-1" : "null");
  }
  json::object refs;
  for (const auto& [name, ref] : table.refs) refs.emplace(name, ref_json(ref));
  writer.serialized("refs", to_text(json::value(std::move(refs))));
}

}  // namespace

std::string serialize(const TableMetadata& table, SnapshotSelection selection) {
  const std::vector<const Snapshot*> snapshots = select_snapshots(table, selection);
  JsonWriter writer(expected_bytes(table, snapshots));
  writer.number("format-version", table.format_version);
  if (!table.uuid.empty()) writer.string("table-uuid", table.uuid);
  writer.string("location", table.location);
  writer.number("last-updated-ms", table.last_updated_ms);
  if (table.format_version >= 2) writer.number("last-sequence-number", table.last_sequence_number);
  if (table.format_version >= 3) writer.number("next-row-id", table.next_row_id);
  write_layout(table, writer);
  writer.serialized("properties", to_text(to_json(table.properties)));
  write_refs(table, writer);
  writer.array("snapshots", snapshots,
               [](const Snapshot* snapshot, std::string& text) { text += snapshot->json_text; });
  writer.array("statistics", table.statistics, append_serialized);
  writer.array("partition-statistics", table.partition_statistics, append_serialized);
  if (!table.encryption_keys.empty()) writer.array("encryption-keys", table.encryption_keys, append_serialized);
  writer.array("snapshot-log", table.snapshot_log, append_snapshot_log_entry);
  writer.array("metadata-log", table.metadata_log, append_metadata_log_entry);
  return std::move(writer).finish(table.unknown_fields);
}

}  // namespace nilas::iceberg
