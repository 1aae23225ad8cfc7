#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "iceberg/type.h"
#include "iceberg/values/value.h"

/// The spec's binary single-value form, in which manifests hold bounds.
namespace nilas::iceberg {

/// Also reads what was written before the column was promoted to `type`. Gives null for bytes that are not a value of
/// the type, so that a bad bound counts as a missing one.
ValueView decode_value(TypeKind type, std::string_view bytes);

/// Throws `invalid` unless `fits(type, value)` and the value is not null.
std::string encode_value(const Type& type, const ValueView& value);

/// Whether the value is null, or has the form and the size of this type's values.
bool fits(const Type& type, const ValueView& value);

/// Big-endian two's complement. Nothing when there are no bytes or too many.
std::optional<Int128> decode_unscaled(std::string_view bytes);
/// In the fewest bytes that hold the number, but no fewer than `at_least` (up to 16).
std::string encode_unscaled(Int128 value, std::size_t at_least = 1);

}  // namespace nilas::iceberg
