#include <algorithm>

#include "base/error.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"
#include "iceberg/properties.h"
#include "iceberg/table_metadata.h"

namespace nilas::iceberg {
namespace {

/// Whether a field is to be read: only v1 may leave it out.
bool has(JsonFields& fields, std::string_view key, const TableMetadata& table) {
  return table.format_version > 1 || fields.find(key) != nullptr;
}

void read_schemas(JsonFields& fields, TableMetadata& table) {
  table.last_column_id = fields.required<std::int32_t>("last-column-id");
  if (has(fields, "schemas", table)) {
    table.schemas = parse_each(fields, "schemas", parse_schema);
    table.current_schema_id = fields.required<std::int32_t>("current-schema-id");
  } else {
    table.schemas.push_back(parse_schema(fields.at("schema")));
    table.current_schema_id = table.schemas.front().id();
  }
}

void read_specs(JsonFields& fields, TableMetadata& table) {
  if (has(fields, "partition-specs", table)) {
    table.specs = parse_each(fields, "partition-specs", parse_partition_spec);
    table.default_spec_id = fields.required<std::int32_t>("default-spec-id");
  } else {
    table.specs.push_back(parse_partition_spec(json::object{{"fields", fields.at("partition-spec")}}));
    table.default_spec_id = 0;
  }
  if (has(fields, "last-partition-id", table)) {
    table.last_partition_id = fields.required<std::int32_t>("last-partition-id");
  } else {
    for (const PartitionSpec& spec : table.specs) {
      table.last_partition_id = std::max(table.last_partition_id, spec.highest_field_id());
    }
  }
}

void read_sort_orders(JsonFields& fields, TableMetadata& table) {
  if (has(fields, "sort-orders", table)) {
    table.sort_orders = parse_each(fields, "sort-orders", parse_sort_order);
    table.default_sort_order_id = fields.required<std::int32_t>("default-sort-order-id");
  } else {
    table.sort_orders.emplace_back();
    table.default_sort_order_id = 0;
  }
}

void read_refs(JsonFields& fields, TableMetadata& table) {
  const json::object refs = fields.optional<json::object>("refs").value_or(json::object());
  for (const auto& [name, ref] : refs) table.refs.emplace(name, parse_snapshot_ref(name, ref));

  const std::int64_t current_id = fields.optional<std::int64_t>("current-snapshot-id").value_or(-1);
  if (current_id != -1) table.refs.emplace(main_branch, SnapshotRef{.snapshot_id = current_id});
  const auto main = table.refs.find(main_branch);
  if (main != table.refs.end() && main->second.snapshot_id != current_id) {
    refuse("The current snapshot, {}, is not that of the main branch, {}", current_id, main->second.snapshot_id);
  }
}

SnapshotLogEntry parse_snapshot_log_entry(const json::value& value) {
  JsonFields fields(value, "a snapshot log entry");
  return {.timestamp_ms = fields.required<std::int64_t>("timestamp-ms"),
          .snapshot_id = fields.required<std::int64_t>("snapshot-id")};
}

MetadataLogEntry parse_metadata_log_entry(const json::value& value) {
  JsonFields fields(value, "a metadata log entry");
  return {.timestamp_ms = fields.required<std::int64_t>("timestamp-ms"),
          .file = fields.required<std::string>("metadata-file")};
}

}  // namespace

TableMetadata parse_table_metadata(const json::value& value) {
  JsonFields fields(value, "table metadata");
  TableMetadata table;
  table.format_version = fields.required<std::int32_t>("format-version");
  check_supported(table.format_version);
  table.uuid = fields.optional<std::string>("table-uuid").value_or("");
  table.location = without_trailing_slashes(fields.required<std::string>("location"));
  table.last_updated_ms = fields.required<std::int64_t>("last-updated-ms");
  if (table.format_version >= 2) table.last_sequence_number = fields.required<std::int64_t>("last-sequence-number");
  if (table.format_version >= 3) table.next_row_id = fields.required<std::int64_t>("next-row-id");
  read_schemas(fields, table);
  read_specs(fields, table);
  read_sort_orders(fields, table);
  read_refs(fields, table);
  table.properties = read_properties(fields);
  table.snapshots = parse_each_if_any(fields, "snapshots", parse_snapshot);
  table.snapshot_log = parse_each_if_any(fields, "snapshot-log", parse_snapshot_log_entry);
  table.metadata_log = parse_each_if_any(fields, "metadata-log", parse_metadata_log_entry);
  table.statistics = parse_each_if_any(fields, "statistics", parse_statistics_file);
  table.partition_statistics = parse_each_if_any(fields, "partition-statistics", parse_partition_statistics_file);
  table.encryption_keys = parse_each_if_any(fields, "encryption-keys", parse_encryption_key);

  // Fields that this version ignores are not unknown ones: they would go stale, or be written twice.
  for (const char* key : {"schema", "current-schema-id", "partition-spec", "default-spec-id", "default-sort-order-id",
                          "last-sequence-number", "next-row-id"}) {
    fields.find(key);
  }
  table.unknown_fields = fields.unread();
  check_json_bounds(table.unknown_fields, "table metadata");
  validate(table);
  return table;
}

}  // namespace nilas::iceberg
