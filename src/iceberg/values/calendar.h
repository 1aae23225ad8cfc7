#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "iceberg/type.h"

/// Dates and times as counts from 1970-01-01, in the Gregorian calendar extended both ways.
namespace nilas::iceberg {

inline constexpr std::int64_t seconds_per_day = 86'400;

/// The unit of `time` or a timestamp type.
constexpr std::int64_t ticks_per_second(TypeKind type) {
  return type == TypeKind::timestamp_ns || type == TypeKind::timestamptz_ns ? 1'000'000'000 : 1'000'000;
}

/// Divides by a positive number, rounding down.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

/// The month that holds a day, counted from January 1970.
std::int64_t month_of_day(std::int32_t day);

/// ISO 8601 for a `date`, `time` or timestamp type. A zoned timestamp is read with any offset and written with +00:00.
std::string format_temporal(TypeKind type, std::int64_t value);
/// Nothing when the text is malformed, more precise than the type, or out of the type's range.
std::optional<std::int64_t> parse_temporal(TypeKind type, std::string_view text);

}  // namespace nilas::iceberg
