#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace nilas::iceberg {

enum class TypeKind : std::uint8_t {
  boolean,
  int32,
  int64,
  float32,
  float64,
  decimal,
  date,
  time,
  timestamp,
  timestamptz,
  timestamp_ns,
  timestamptz_ns,
  string,
  uuid,
  fixed,
  binary,
  unknown,
  geometry,
  geography,
  variant,
  structure,
  list,
  map,
};

struct Field;

/// An Iceberg type. Members that its kind does not use keep their defaults.
struct Type {
  TypeKind kind = TypeKind::unknown;
  std::int32_t length = 0;     ///< Of `fixed`.
  std::int32_t precision = 0;  ///< Of `decimal`.
  std::int32_t scale = 0;      ///< Of `decimal`.
  /// What `geometry` and `geography` have in parentheses; empty for the defaults.
  std::string spatial_parameters;
  /// A struct's fields; a list's one, named "element"; a map's two, named "key" and "value".
  std::vector<Field> fields;
  json::object unknown_fields;

  [[nodiscard]] bool is_nested() const { return kind >= TypeKind::structure; }
  /// Neither nested nor `variant`.
  [[nodiscard]] bool is_primitive() const { return kind < TypeKind::variant; }

  bool operator==(const Type& other) const;
};

struct Field {
  std::int32_t id = 0;
  std::string name;
  bool required = false;
  Type type;
  std::optional<std::string> doc;
  /// Defaults are in the spec's JSON single-value form, and null when there is none.
  json::value initial_default;
  json::value write_default;
  json::object unknown_fields;

  bool operator==(const Field& other) const;
};

/// Throws `invalid` for a malformed type, or for a default that is not a value of its field's type.
Type parse_type(const json::value& value);
json::value type_json(const Type& type);

/// "long" or "decimal(9, 2)", as in JSON; for a nested type, "struct", "list" or "map".
std::string type_name(const Type& type);

}  // namespace nilas::iceberg
