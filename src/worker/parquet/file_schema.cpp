#include "worker/parquet/file_schema.h"

#include <array>
#include <set>

#include <fmt/format.h>

#include "base/text.h"

namespace nilas::worker {
namespace {

using iceberg::Field;
using iceberg::TypeKind;
using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::NodeVector;

std::shared_ptr<const LogicalType> spatial_type(const iceberg::Type& type) {
  // In the order of Parquet's enumeration, which starts at 1.
  constexpr auto algorithms = std::to_array<std::string_view>({"spherical", "vincenty", "thomas", "andoyer", "karney"});
  const std::vector<std::string_view> parameters = split(type.spatial_parameters, ',');
  const std::string crs(parameters.empty() ? "" : parameters[0]);
  if (type.kind == TypeKind::geometry) return LogicalType::Geometry(crs);
  const auto* algorithm = std::ranges::find(algorithms, parameters.size() > 1 ? trim(parameters[1]) : algorithms[0]);
  return LogicalType::Geography(
      crs, static_cast<LogicalType::EdgeInterpolationAlgorithm>(algorithm - algorithms.data() + 1));
}

std::shared_ptr<const LogicalType> logical_type(const iceberg::Type& type) {
  using Unit = LogicalType::TimeUnit;
  switch (type.kind) {
    case TypeKind::decimal: return LogicalType::Decimal(type.precision, type.scale);
    case TypeKind::date: return LogicalType::Date();
    case TypeKind::time: return LogicalType::Time(false, Unit::MICROS);
    case TypeKind::timestamp: return LogicalType::Timestamp(false, Unit::MICROS);
    case TypeKind::timestamptz: return LogicalType::Timestamp(true, Unit::MICROS);
    case TypeKind::timestamp_ns: return LogicalType::Timestamp(false, Unit::NANOS);
    case TypeKind::timestamptz_ns: return LogicalType::Timestamp(true, Unit::NANOS);
    case TypeKind::string: return LogicalType::String();
    case TypeKind::uuid: return LogicalType::UUID();
    case TypeKind::geometry:
    case TypeKind::geography: return spatial_type(type);
    case TypeKind::variant: return LogicalType::Variant();
    case TypeKind::structure: return nullptr;
    case TypeKind::list: return LogicalType::List();
    case TypeKind::map: return LogicalType::Map();
    default: return LogicalType::None();
  }
}

/// Escapes ASCII as Iceberg's Java library does, since some readers take a dot in a name for a path.
std::string stored_name(std::string_view name) {
  std::string stored = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" : "";
  for (const char character : name) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = byte >= 0x80 || std::isalnum(byte) != 0 || character == '_';
    stored += is_plain ? std::string(1, character) : fmt::format("_x{:X}", byte);
  }
  return stored;
}

NodeVector nodes_of(const std::vector<Field>& fields);

NodePtr node_of(const Field& field, const std::string& name) {
  const Repetition::type repetition = field.required ? Repetition::REQUIRED : Repetition::OPTIONAL;
  if (field.type.is_primitive()) {
    const Leaf leaf({{&field, field.required}});
    const int length = leaf.physical == Physical::fixed ? static_cast<int>(leaf.shape.width) : -1;
    return parquet::schema::PrimitiveNode::Make(name, repetition, logical_type(field.type), parquet_type(leaf.physical),
                                                length, field.id);
  }
  NodeVector members = nodes_of(stored_fields(field.type));
  if (repeats(field.type)) {
    members = {
        GroupNode::Make(field.type.kind == TypeKind::list ? "list" : "key_value", Repetition::REPEATED, members)};
  }
  return GroupNode::Make(name, repetition, members, logical_type(field.type), field.id);
}

NodeVector nodes_of(const std::vector<Field>& fields) {
  NodeVector nodes;
  std::set<std::string> taken;
  for (const Field& field : fields) {
    if (field.type.kind == TypeKind::unknown) continue;
    std::string name = stored_name(field.name);
    while (!taken.insert(name).second) name += '_';
    nodes.push_back(node_of(field, name));
  }
  return nodes;
}

}  // namespace

parquet::Type::type parquet_type(Physical physical) {
  switch (physical) {
    case Physical::boolean: return parquet::Type::BOOLEAN;
    case Physical::int32: return parquet::Type::INT32;
    case Physical::int64: return parquet::Type::INT64;
    case Physical::float32: return parquet::Type::FLOAT;
    case Physical::float64: return parquet::Type::DOUBLE;
    case Physical::fixed: return parquet::Type::FIXED_LEN_BYTE_ARRAY;
    case Physical::bytes: break;
  }
  return parquet::Type::BYTE_ARRAY;
}

std::shared_ptr<GroupNode> file_schema(const std::vector<Field>& fields) {
  return std::static_pointer_cast<GroupNode>(GroupNode::Make("table", Repetition::REQUIRED, nodes_of(fields)));
}

}  // namespace nilas::worker
