#pragma once

#include <optional>

#include "iceberg/type.h"
#include "iceberg/values/value.h"

/// The spec's JSON single-value form, for primitive types.
namespace nilas::iceberg {

/// Nothing when `value` is not a value of the type. Spatial values stay as their text.
std::optional<Value> parse_value(const Type& type, const json::value& value);

/// NaN and the infinities, which JSON lacks, are the strings "NaN", "Infinity" and "-Infinity". Throws `invalid` when
/// the value is not of the type.
json::value value_json(const Type& type, const ValueView& value);

/// Upper case, as Iceberg's Java library writes bytes in JSON.
std::string bytes_text(std::string_view bytes);

/// The 16 bytes of a UUID in its 8-4-4-4-12 form.
std::optional<std::string> parse_uuid(std::string_view text);

}  // namespace nilas::iceberg
