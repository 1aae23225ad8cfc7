#include "iceberg/type.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/default_value.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

/// In the order of TypeKind.
constexpr std::array<std::string_view, 23> kind_names = {
    "boolean",   "int",         "long",         "float",          "double", "decimal", "date",  "time",
    "timestamp", "timestamptz", "timestamp_ns", "timestamptz_ns", "string", "uuid",    "fixed", "binary",
    "unknown",   "geometry",    "geography",    "variant",        "struct", "list",    "map"};
constexpr std::array<std::string_view, 5> edge_algorithms = {"spherical", "vincenty", "thomas", "andoyer", "karney"};
constexpr std::string_view default_crs = "OGC:CRS84";
constexpr std::int32_t highest_precision = 38;

[[noreturn]] void refuse_type(std::string_view text, std::string_view reason) {
  refuse("Invalid type '{}': {}", text, reason);
}

/// The trimmed, comma-separated pieces between the two `brackets`, which must be all of `text`; else none.
std::vector<std::string_view> parameters_in(std::string_view text, std::string_view brackets) {
  if (!text.starts_with(brackets.front()) || !text.ends_with(brackets.back())) return {};
  std::vector<std::string_view> pieces = split(text.substr(1, text.size() - 2), ',');
  std::ranges::transform(pieces, pieces.begin(), trim);
  return pieces;
}

std::optional<std::int32_t> number_between(std::string_view text, std::int32_t lowest, std::int32_t highest) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < lowest || *number > highest) return std::nullopt;
  return static_cast<std::int32_t>(*number);
}

Type parse_decimal_type(std::string_view text, const std::vector<std::string_view>& parameters) {
  if (parameters.size() != 2) refuse_type(text, "write it as decimal(PRECISION, SCALE)");
  const auto precision = number_between(parameters[0], 1, highest_precision);
  if (!precision) refuse_type(text, "the precision must be from 1 to 38");
  const auto scale = number_between(parameters[1], 0, *precision);
  if (!scale) refuse_type(text, "the scale must be from 0 to the precision");
  return {.kind = TypeKind::decimal, .precision = *precision, .scale = *scale};
}

Type parse_fixed(std::string_view text, const std::vector<std::string_view>& parameters) {
  const auto length = parameters.size() == 1
                          ? number_between(parameters[0], 1, std::numeric_limits<std::int32_t>::max())
                          : std::nullopt;
  if (!length) refuse_type(text, "write it as fixed[LENGTH], with a positive length");
  return {.kind = TypeKind::fixed, .length = *length};
}

Type parse_spatial(TypeKind kind, std::string_view text, const std::vector<std::string_view>& parameters) {
  const std::size_t most = kind == TypeKind::geography ? 2 : 1;
  if (parameters.empty() || parameters.size() > most || parameters[0].empty() || parameters[0].contains(')')) {
    refuse_type(text, "write it as geometry(CRS) or geography(CRS, ALGORITHM)");
  }
  const bool has_default_crs = equals_ignoring_case(parameters[0], default_crs);
  const std::string crs(has_default_crs ? default_crs : parameters[0]);
  const std::string algorithm = to_lower(parameters.size() == 2 ? parameters[1] : edge_algorithms.front());
  if (!std::ranges::contains(edge_algorithms, algorithm)) refuse_type(text, "its edge algorithm is unknown");
  if (algorithm != edge_algorithms.front()) return {.kind = kind, .spatial_parameters = crs + ", " + algorithm};
  return {.kind = kind, .spatial_parameters = has_default_crs ? "" : crs};
}

Type parse_type_name(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of("([ "));
  const std::string_view rest = trim(text.substr(name.size()));
  const auto kind = static_cast<TypeKind>(std::ranges::find(kind_names, to_lower(name)) - kind_names.begin());
  if (kind == TypeKind::decimal) return parse_decimal_type(text, parameters_in(rest, "()"));
  if (kind == TypeKind::fixed) return parse_fixed(text, parameters_in(rest, "[]"));
  if (kind <= TypeKind::variant && rest.empty()) return {.kind = kind};
  if (kind != TypeKind::geometry && kind != TypeKind::geography) refuse_type(text, "Iceberg has no such type");
  return parse_spatial(kind, text, parameters_in(rest, "()"));
}

Field checked(Field field) {
  if (field.required && field.type.kind == TypeKind::unknown) {
    refuse("Field '{}' cannot be required: its type is unknown", field.name);
  }
  return field;
}

Field parse_field(const json::value& value) {
  JsonFields fields(value, "a schema field");
  Field field{.id = fields.required<std::int32_t>("id"),
              .name = fields.required<std::string>("name"),
              .required = fields.required<bool>("required"),
              .type = parse_type(fields.at("type")),
              .doc = fields.optional<std::string>("doc")};
  if (const json::value* given = fields.find("initial-default")) field.initial_default = parse_default(field, *given);
  if (const json::value* given = fields.find("write-default")) field.write_default = parse_default(field, *given);
  field.unknown_fields = fields.unread();
  return checked(std::move(field));
}

/// The keys under which a list or a map describes one of its fields. A map's key is always required.
struct MemberKeys {
  std::string_view name;
  std::string_view id;
  std::string_view required;
};
constexpr MemberKeys element_keys{.name = "element", .id = "element-id", .required = "element-required"};
constexpr MemberKeys key_keys{.name = "key", .id = "key-id"};
constexpr MemberKeys value_keys{.name = "value", .id = "value-id", .required = "value-required"};

Field parse_member(JsonFields& fields, const MemberKeys& keys) {
  return checked({.id = fields.required<std::int32_t>(keys.id),
                  .name = std::string(keys.name),
                  .required = keys.required.empty() || fields.required<bool>(keys.required),
                  .type = parse_type(fields.at(keys.name))});
}

void add_member(json::object& object, const Field& field, const MemberKeys& keys) {
  object[keys.id] = field.id;
  object[keys.name] = type_json(field.type);
  if (!keys.required.empty()) object[keys.required] = field.required;
}

json::object field_json(const Field& field) {
  json::object object{{"id", field.id}, {"name", field.name}, {"required", field.required}};
  object["type"] = type_json(field.type);
  if (field.doc) object["doc"] = *field.doc;
  if (!field.initial_default.is_null()) object["initial-default"] = field.initial_default;
  if (!field.write_default.is_null()) object["write-default"] = field.write_default;
  return with_unknown_fields(std::move(object), field.unknown_fields);
}

}  // namespace

bool Type::operator==(const Type& other) const = default;
bool Field::operator==(const Field& other) const = default;

Type parse_type(const json::value& value) {
  if (value.is_string()) return parse_type_name(value.get_string());
  JsonFields fields(value, "a type");
  const auto name = fields.required<std::string>("type");
  Type type;
  if (name == "struct") {
    type.kind = TypeKind::structure;
    type.fields = parse_each(fields, "fields", parse_field);
  } else if (name == "list") {
    type.kind = TypeKind::list;
    type.fields.push_back(parse_member(fields, element_keys));
  } else if (name == "map") {
    type.kind = TypeKind::map;
    type.fields.push_back(parse_member(fields, key_keys));
    type.fields.push_back(parse_member(fields, value_keys));
  } else {
    refuse_type(name, "a type that is written as an object is a struct, a list or a map");
  }
  type.unknown_fields = fields.unread();
  return type;
}

json::value type_json(const Type& type) {
  if (!type.is_nested()) return json::string(type_name(type));
  json::object object{{"type", type_name(type)}};
  if (type.kind == TypeKind::structure) {
    object["fields"] = array_of(type.fields, field_json);
  } else if (type.kind == TypeKind::list) {
    add_member(object, type.fields.at(0), element_keys);
  } else {
    add_member(object, type.fields.at(0), key_keys);
    add_member(object, type.fields.at(1), value_keys);
  }
  return with_unknown_fields(std::move(object), type.unknown_fields);
}

std::string type_name(const Type& type) {
  if (type.kind == TypeKind::decimal) return fmt::format("decimal({}, {})", type.precision, type.scale);
  if (type.kind == TypeKind::fixed) return fmt::format("fixed[{}]", type.length);
  const std::string_view name = kind_names.at(static_cast<std::size_t>(type.kind));
  return type.spatial_parameters.empty() ? std::string(name) : fmt::format("{}({})", name, type.spatial_parameters);
}

}  // namespace nilas::iceberg
