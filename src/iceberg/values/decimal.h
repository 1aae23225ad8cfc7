#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// A number in units of a decimal type's last digit.
struct Scaled {
  /// Rounded down. A number of more than 38 digits becomes 10^38, with its sign.
  Int128 unscaled = 0;
  bool exact = true;
};

/// Reads "14.20" or "2E+20". Nothing when the text is not a number.
std::optional<Scaled> parse_decimal(std::string_view text, std::int32_t scale);
/// With exactly `scale` digits after the point, or with an exponent when the scale is negative.
std::string format_decimal(Int128 unscaled, std::int32_t scale);

/// For an exponent from 0 to 38.
Int128 power_of_ten(std::int32_t exponent);
/// The fewest bytes that hold every number of this many digits.
std::size_t decimal_bytes(std::int32_t precision);

}  // namespace nilas::iceberg
