#include "iceberg/manifest/partition_type.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"

namespace nilas::iceberg {

const Field* find_column_ever(const TableMetadata& table, std::int32_t field_id) {
  if (const Field* field = table.current_schema().find(field_id)) return field;
  for (const Schema& schema : std::views::reverse(table.schemas)) {
    if (const Field* field = schema.find(field_id)) return field;
  }
  return nullptr;
}

const PartitionSpec& spec_of(const TableMetadata& table, std::int32_t spec_id) {
  const PartitionSpec* spec = table.find_spec(spec_id);
  if (spec == nullptr) refuse("A manifest uses partition spec {}, which the table does not have", spec_id);
  return *spec;
}

std::vector<Type> partition_types(const TableMetadata& table, const PartitionSpec& spec) {
  std::vector<Type> types;
  types.reserve(spec.fields.size());
  for (const PartitionField& field : spec.fields) {
    const Field* source = find_column_ever(table, field.source_id);
    types.push_back(result_type(field.transform, source != nullptr ? source->type : Type()));
  }
  return types;
}

bool is_unpartitioned(const PartitionSpec& spec) {
  return std::ranges::all_of(
      spec.fields, [](const PartitionField& field) { return field.transform.kind == TransformKind::always_null; });
}

std::string partition_key(std::int32_t spec_id, const std::vector<Value>& partition) {
  std::string key;
  append_key(key, std::int64_t{spec_id});
  for (const Value& value : partition) append_key(key, view_of(value));
  return key;
}

}  // namespace nilas::iceberg
