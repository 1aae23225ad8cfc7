#include "worker/rows/leaf.h"

#include <ranges>

#include "base/error.h"
#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/decimal.h"

namespace nilas::worker {
namespace {

using iceberg::Field;
using iceberg::Int128;
using iceberg::TypeKind;

constexpr std::uint32_t uuid_bytes = 16;

std::uint32_t width_of(const iceberg::Type& type) {
  switch (physical_of(type)) {
    case Physical::boolean: return 1;
    case Physical::int32:
    case Physical::float32: return 4;
    case Physical::int64:
    case Physical::float64: return 8;
    case Physical::bytes: return 0;
    case Physical::fixed: break;
  }
  if (type.kind == TypeKind::decimal) return static_cast<std::uint32_t>(iceberg::decimal_bytes(type.precision));
  return type.kind == TypeKind::uuid ? uuid_bytes : type.length;
}

void collect_leaves(const std::vector<Field>& fields, std::vector<Step>& path, std::vector<Leaf>& leaves) {
  for (const Field& field : fields) {
    if (field.type.kind == TypeKind::unknown) continue;
    path.push_back({&field, field.required});
    if (field.type.is_primitive()) {
      leaves.emplace_back(path);
    } else {
      collect_leaves(stored_fields(field.type), path, leaves);
    }
    path.pop_back();
  }
}

const iceberg::Schema* last_schema_with(const iceberg::TableMetadata& table, std::int32_t field_id) {
  if (table.current_schema().find(field_id) != nullptr) return &table.current_schema();
  for (const iceberg::Schema& schema : std::views::reverse(table.schemas)) {
    if (schema.find(field_id) != nullptr) return &schema;
  }
  return nullptr;
}

template <typename T>
T load(std::string_view bytes) {
  T number{};
  std::memcpy(&number, bytes.data(), sizeof(T));
  return number;
}

}  // namespace

Physical physical_of(const iceberg::Type& type) {
  switch (type.kind) {
    case TypeKind::boolean: return Physical::boolean;
    case TypeKind::int32:
    case TypeKind::date: return Physical::int32;
    case TypeKind::int64:
    case TypeKind::time:
    case TypeKind::timestamp:
    case TypeKind::timestamptz:
    case TypeKind::timestamp_ns:
    case TypeKind::timestamptz_ns: return Physical::int64;
    case TypeKind::float32: return Physical::float32;
    case TypeKind::float64: return Physical::float64;
    case TypeKind::decimal:
      if (type.precision <= 9) return Physical::int32;
      return type.precision <= 18 ? Physical::int64 : Physical::fixed;
    case TypeKind::uuid:
    case TypeKind::fixed: return Physical::fixed;
    default: return Physical::bytes;
  }
}

Leaf::Leaf(std::vector<Step> steps) : path(std::move(steps)), physical(physical_of(type())), shape{width_of(type())} {
  for (const Step& step : path) {
    if (!step.required) ++shape.max_def;
    if (repeats(step.field->type)) {
      ++shape.max_def;
      ++shape.max_rep;
    }
  }
}

bool repeats(const iceberg::Type& type) {
  return type.kind == TypeKind::list || type.kind == TypeKind::map;
}

const std::vector<Field>& stored_fields(const iceberg::Type& type) {
  static const std::vector<Field> variant_parts{
      {.id = -1, .name = "metadata", .required = true, .type = {.kind = TypeKind::binary}},
      {.id = -1, .name = "value", .required = true, .type = {.kind = TypeKind::binary}}};
  return type.kind == TypeKind::variant ? variant_parts : type.fields;
}

std::vector<Leaf> leaves_of(const std::vector<Field>& fields) {
  std::vector<Step> path;
  std::vector<Leaf> leaves;
  collect_leaves(fields, path, leaves);
  return leaves;
}

Leaf key_leaf(const iceberg::TableMetadata& table, std::int32_t field_id) {
  const iceberg::Schema* schema = last_schema_with(table, field_id);
  if (schema == nullptr) fail(ErrorKind::unsupported, "no schema of the table has its column {}", field_id);
  std::vector<Step> path;
  for (const Field* field = schema->find(field_id); field != nullptr; field = schema->parent(field->id)) {
    path.insert(path.begin(), {field, false});
  }
  Leaf leaf(std::move(path));
  if (!leaf.type().is_primitive() || leaf.shape.max_rep > 0) {
    fail(ErrorKind::unsupported, "its column {} does not have one plain value a row", schema->name_of(field_id));
  }
  return leaf;
}

const std::vector<Field>& lineage_fields() {
  static const std::vector<Field> fields{
      {.id = 2'147'483'540, .name = "_row_id", .type = {.kind = TypeKind::int64}},
      {.id = 2'147'483'539, .name = "_last_updated_sequence_number", .type = {.kind = TypeKind::int64}}};
  return fields;
}

const std::vector<Field>& position_delete_fields() {
  static const std::vector<Field> fields{
      {.id = iceberg::delete_path_field_id, .name = "file_path", .required = true, .type = {.kind = TypeKind::string}},
      {.id = 2'147'483'545, .name = "pos", .required = true, .type = {.kind = TypeKind::int64}}};
  return fields;
}

iceberg::ValueView decode(const Leaf& leaf, std::string_view bytes) {
  const bool is_decimal = leaf.type().kind == TypeKind::decimal;
  const auto integer = [&](std::int64_t number) {
    return is_decimal ? iceberg::ValueView(Int128{number}) : iceberg::ValueView(number);
  };
  switch (leaf.physical) {
    case Physical::boolean: return bytes.front() != 0;
    case Physical::int32: return integer(load<std::int32_t>(bytes));
    case Physical::int64: return integer(load<std::int64_t>(bytes));
    case Physical::float32: return double{load<float>(bytes)};
    case Physical::float64: return load<double>(bytes);
    default: return is_decimal ? iceberg::decode_value(TypeKind::decimal, bytes) : iceberg::ValueView(bytes);
  }
}

iceberg::ValueView value_at(const Leaf& leaf, const Column& column, std::size_t row) {
  if (!column.defs.empty() && column.defs[row] != column.shape.max_def) return {};
  return decode(leaf, column.value(column.first_value(row)));
}

void add_value(const Leaf& leaf, const iceberg::ValueView& value, Column& column) {
  const auto* unscaled = std::get_if<Int128>(&value);
  const auto integer = [&] { return unscaled != nullptr ? *unscaled : std::get<std::int64_t>(value); };
  switch (leaf.physical) {
    case Physical::boolean: return column.add_number(std::get<bool>(value));
    case Physical::int32: return column.add_number(static_cast<std::int32_t>(integer()));
    case Physical::int64: return column.add_number(static_cast<std::int64_t>(integer()));
    case Physical::float32: return column.add_number(static_cast<float>(std::get<double>(value)));
    case Physical::float64: return column.add_number(std::get<double>(value));
    default: break;
  }
  if (unscaled == nullptr) return column.add_bytes(std::get<std::string_view>(value));
  char* to = column.bytes.extend(leaf.shape.width);
  for (std::uint32_t left = leaf.shape.width; left > 0; --left)
    *to++ = static_cast<char>(*unscaled >> (8 * (left - 1)));
}

}  // namespace nilas::worker
