#pragma once

#include <cstdint>

#include "iceberg/type.h"
#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// Where a filter's constant lies among the values of the type that it is compared with.
struct Literal {
  enum class Place : std::uint8_t {
    exact,
    /// Between `value` and the next one.
    just_above,
    above_all,
    below_all,
    /// Clients round it in different ways.
    unclear,
  };

  Place place = Place::exact;
  Value value;
};

/// Clients send filters before they bind them, so this takes more than the single-value form: a number or its text for
/// any numeric type, days for a date, microseconds for a time or any timestamp, and a timestamp with or without its
/// offset. Throws `invalid` for null, NaN, and what cannot be compared with the type.
Literal parse_literal(const Type& type, const json::value& value);

}  // namespace nilas::iceberg
