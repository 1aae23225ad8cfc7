#include "iceberg/default_value.h"

#include <cmath>

#include "base/error.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {

json::value parse_default(const Field& field, const json::value& value) {
  const Type& type = field.type;
  const bool is_floating = type.kind == TypeKind::float32 || type.kind == TypeKind::float64;
  const bool java_reads_it = type.kind < TypeKind::unknown && (!is_floating || value.is_number());
  const std::optional<Value> parsed = java_reads_it ? parse_value(type, value) : std::nullopt;
  if (!parsed || (is_floating && !std::isfinite(value.to_number<double>()))) {
    refuse("Invalid default for field '{}' of type {}: {}", field.name, type_name(type), to_text(value));
  }
  // Java reads a floating-point default only when it is written with a point or an exponent.
  return is_floating ? json::value(value.to_number<double>()) : value_json(type, view_of(*parsed));
}

}  // namespace nilas::iceberg
