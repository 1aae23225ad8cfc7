#pragma once

#include "iceberg/type.h"

namespace nilas::iceberg {

/// A field's default in the form that Java reads. Throws `invalid` unless it is a value of the field's type; Java
/// reads none for nested, variant, unknown and spatial types.
json::value parse_default(const Field& field, const json::value& value);

}  // namespace nilas::iceberg
