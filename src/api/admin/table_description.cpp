#include "api/admin/table_description.h"

#include <fmt/format.h>

#include "base/text.h"

namespace nilas::api::admin {
namespace {

/// As `parse_columns` reads it.
std::string type_text(const iceberg::Type& type) {
  if (!type.is_nested()) return type_name(type);
  std::vector<std::string> members;
  for (const iceberg::Field& field : type.fields) {
    const bool is_named = type.kind == iceberg::TypeKind::structure;
    const bool says_required = field.required && (is_named || field.name != "key");
    members.push_back((is_named ? field.name + ": " : "") + type_text(field.type) + (says_required ? " not null" : ""));
  }
  return fmt::format("{}<{}>", type_name(type), join(members, ", "));
}

std::string term_text(const iceberg::Schema& schema, std::int32_t source_id, const iceberg::Transform& transform) {
  std::string column = schema.name_of(source_id);
  if (transform.kind == iceberg::TransformKind::identity) return column;
  const std::string name = transform_name(transform);
  if (transform.parameter == 0) return fmt::format("{}({})", name, column);
  return fmt::format("{}({}, {})", name.substr(0, name.find('[')), transform.parameter, column);
}

void describe_layout(json::object& table, const iceberg::TableMetadata& metadata) {
  const iceberg::Schema& schema = metadata.current_schema();
  json::array partitioning;
  for (const auto& field : metadata.default_spec().fields) {
    partitioning.emplace_back(term_text(schema, field.source_id, field.transform));
  }
  json::array order;
  for (const auto& field : metadata.default_sort_order().fields) {
    order.emplace_back(term_text(schema, field.source_id, field.transform) + (field.ascending ? "" : " desc"));
  }
  table["columns"] = describe_columns(schema);
  table["partitionedBy"] = std::move(partitioning);
  table["sortedBy"] = std::move(order);
}

}  // namespace

json::array describe_columns(const iceberg::Schema& schema) {
  json::array columns;
  for (const iceberg::Field& field : schema.fields()) {
    json::object column{{"name", field.name}, {"type", type_text(field.type)}, {"required", field.required}};
    if (field.doc) column["comment"] = *field.doc;
    columns.emplace_back(std::move(column));
  }
  return columns;
}

void describe_metadata(json::object& table, const iceberg::TableMetadata& metadata) {
  describe_layout(table, metadata);
  table["formatVersion"] = metadata.format_version;
  table["properties"] = to_json(metadata.properties);
  table["snapshots"] = metadata.snapshots.size();
  const iceberg::Snapshot* current = metadata.current_snapshot();
  if (current == nullptr) return;
  table["currentSnapshotId"] = current->id;
  const StringMap summary = current->details().summary;
  for (const auto& [field, key] : {std::pair{"records", "total-records"},
                                   {"dataFiles", "total-data-files"},
                                   {"deleteFiles", "total-delete-files"},
                                   {"bytes", "total-files-size"}}) {
    const auto found = summary.find(key);
    if (found == summary.end()) continue;
    if (const std::optional<std::int64_t> count = parse_integer(found->second)) table[field] = *count;
  }
}

}  // namespace nilas::api::admin
