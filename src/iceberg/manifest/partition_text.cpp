#include "iceberg/manifest/partition_text.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/text.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

std::string partition_value_text(TransformKind transform, const Type& type, const Value& value) {
  if (is_null(value) || !fits(type, view_of(value))) return "null";
  if (const auto* count = std::get_if<std::int64_t>(&value)) {
    if (transform == TransformKind::year) return std::to_string(1970 + *count);
    if (transform == TransformKind::month) {
      const std::int64_t year = floor_divide(*count, 12);
      return fmt::format("{}-{:02}", 1970 + year, *count - (12 * year) + 1);
    }
    if (transform == TransformKind::hour) {
      const std::int64_t day = floor_divide(*count, 24);
      return fmt::format("{}-{:02}", format_temporal(TypeKind::date, day), *count - (24 * day));
    }
  }
  const json::value text = value_json(type, view_of(value));
  return text.is_string() ? std::string(text.get_string()) : to_text(text);
}

Parameters named_values(const TableMetadata& table, std::int32_t spec_id, const std::vector<Value>& partition) {
  const PartitionSpec& spec = spec_of(table, spec_id);
  const std::vector<Type> types = partition_types(table, spec);
  Parameters values;
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    values.emplace_back(spec.fields[i].name,
                        partition_value_text(spec.fields[i].transform.kind, types[i], partition.at(i)));
  }
  return values;
}

}  // namespace

std::string partition_text(const TableMetadata& table, std::int32_t spec_id, const std::vector<Value>& partition) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : named_values(table, spec_id, partition))
    pairs.push_back(fmt::format("{}={}", name, value));
  return join(pairs, ", ");
}

std::string partition_folders(const TableMetadata& table, std::int32_t spec_id, const std::vector<Value>& partition) {
  std::string folders;
  for (const auto& [name, value] : named_values(table, spec_id, partition)) {
    folders += percent_encode(name) + '=' + percent_encode(value) + '/';
  }
  return folders;
}

}  // namespace nilas::iceberg
