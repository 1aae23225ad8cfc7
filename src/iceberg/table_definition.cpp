#include "iceberg/table_definition.h"

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/properties.h"
#include "iceberg/update.h"

namespace nilas::iceberg {
namespace {

/// What engines show among a table's properties, though the metadata keeps it elsewhere.
constexpr std::array reserved_properties = {"format-version",           "uuid",
                                            "snapshot-count",           "current-snapshot-id",
                                            "current-snapshot-summary", "current-snapshot-timestamp-ms",
                                            "current-schema",           "default-partition-spec",
                                            "default-sort-order"};

std::int32_t format_version_of(const StringMap& properties) {
  const auto found = properties.find("format-version");
  if (found == properties.end()) return default_format_version;
  const std::optional<std::int64_t> version = parse_integer(found->second);
  if (!version) refuse("Table property format-version must have an integer value, not '{}'", found->second);
  check_supported(*version);
  return static_cast<std::int32_t>(*version);
}

StringMap stored_properties(const TableDefinition& definition) {
  constexpr std::string_view metrics_prefix = "write.metadata.metrics.column.";
  StringMap properties = definition.properties;
  for (const char* key : reserved_properties) properties.erase(key);
  properties.emplace("write.parquet.compression-codec", "zstd");
  for (const auto& [key, value] : properties) {
    if (key.starts_with(metrics_prefix) && definition.schema.find(key.substr(metrics_prefix.size())) == nullptr) {
      refuse("Table property {} names a column that the schema does not have", key);
    }
  }
  return properties;
}

/// A spec or an order whose sources are fields of `fresh`.
template <typename Layout>
Layout with_fresh_sources(Layout layout, const Schema& schema, const Schema& fresh) {
  for (auto& field : layout.fields) {
    if (schema.find(field.source_id) == nullptr) refuse("Cannot find source column {} in the schema", field.source_id);
    field.source_id = matching_field_id(schema, field.source_id, fresh);
  }
  return layout;
}

}  // namespace

TableDefinition parse_table_definition(const json::value& request) {
  JsonFields fields(request, "a create-table request");
  TableDefinition definition{.schema = parse_schema(fields.at("schema")), .properties = read_properties(fields)};
  if (const json::value* spec = fields.find("partition-spec")) definition.spec = parse_partition_spec(*spec);
  if (const json::value* order = fields.find("write-order")) definition.order = parse_sort_order(*order);
  return definition;
}

TableMetadata new_table(const TableDefinition& definition, std::string uuid, std::string location,
                        std::int64_t now_ms) {
  const Schema schema = with_fresh_ids(definition.schema);
  PartitionSpec spec = with_fresh_sources(definition.spec, definition.schema, schema);
  for (std::int32_t id = first_partition_field_id; PartitionField& field : spec.fields) field.field_id = id++;
  const auto updates = std::to_array<TableUpdate>({
      AssignUuid{std::move(uuid)},
      UpgradeFormatVersion{format_version_of(definition.properties)},
      SetLocation{std::move(location)},
      AddSchema{schema},
      SetCurrentSchema{},
      AddSpec{std::move(spec)},
      SetDefaultSpec{},
      AddSortOrder{with_fresh_sources(definition.order, definition.schema, schema)},
      SetDefaultSortOrder{},
      SetProperties{stored_properties(definition)},
  });
  return iceberg::apply(nullptr, updates, now_ms).value();
}

}  // namespace nilas::iceberg
