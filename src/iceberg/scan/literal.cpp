#include "iceberg/scan/literal.h"

#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/scan/expression.h"
#include "iceberg/values/calendar.h"
#include "iceberg/values/decimal.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

using Place = Literal::Place;

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : to_text(value);
}

template <typename Stored>
Literal within(Scaled number, Int128 lowest, Int128 highest) {
  if (number.unscaled > highest) return {.place = Place::above_all};
  if (number.unscaled < lowest) return {.place = Place::below_all};
  return {.place = number.exact ? Place::exact : Place::just_above, .value = static_cast<Stored>(number.unscaled)};
}

/// `shift` is a power of ten to multiply by.
template <typename Range>
std::optional<Literal> integer_literal(const json::value& value, std::int32_t shift = 0) {
  return parse_decimal(text_of(value), shift).transform([](Scaled number) {
    return within<std::int64_t>(number, std::numeric_limits<Range>::min(), std::numeric_limits<Range>::max());
  });
}

std::optional<Literal> decimal_literal(const Type& type, const json::value& value) {
  const Int128 highest = power_of_ten(type.precision) - 1;
  return parse_decimal(text_of(value), type.scale).transform([&](Scaled number) {
    return within<Int128>(number, -highest, highest);
  });
}

std::optional<Literal> floating_literal(TypeKind type, const json::value& value) {
  const std::string text = text_of(value);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || std::isnan(number)) return std::nullopt;
  if (type == TypeKind::float32) {
    if (std::isfinite(number) && std::abs(number) > std::numeric_limits<float>::max()) {
      return Literal{.place = Place::unclear};
    }
    number = static_cast<float>(number);
  }
  return Literal{.value = copy_of(without_negative_zero(number))};
}

std::optional<Literal> temporal_literal(TypeKind type, const json::value& value) {
  const bool in_nanos = ticks_per_second(type) > 1'000'000;
  if (value.is_number()) {
    return type == TypeKind::date ? integer_literal<std::int32_t>(value)
                                  : integer_literal<std::int64_t>(value, in_nanos ? 3 : 0);
  }
  const std::string text = text_of(value);
  if (const auto exact = parse_temporal(type, text)) return Literal{.value = *exact};
  if (type == TypeKind::time) return std::nullopt;

  const TypeKind zoned = in_nanos ? TypeKind::timestamptz_ns : TypeKind::timestamptz;
  for (const std::string& whole : {text, text + "Z", text + "T00:00Z"}) {
    const auto instant = parse_temporal(zoned, whole);
    if (instant && type != TypeKind::date) return Literal{.value = *instant};
    if (instant || parse_temporal(TypeKind::timestamptz, whole) || parse_temporal(TypeKind::timestamptz_ns, whole)) {
      return Literal{.place = Place::unclear};
    }
  }
  return std::nullopt;
}

std::optional<Literal> convert(const Type& type, const json::value& value) {
  if (value.is_null() || value.is_structured()) return std::nullopt;
  using enum TypeKind;
  switch (type.kind) {
    case boolean: {
      const std::string text = to_lower(text_of(value));
      return text == "true" || text == "false" ? std::optional(Literal{.value = text == "true"}) : std::nullopt;
    }
    case int32: return integer_literal<std::int32_t>(value);
    case int64: return integer_literal<std::int64_t>(value);
    case decimal: return decimal_literal(type, value);
    case float32:
    case float64: return floating_literal(type.kind, value);
    case date:
    case time:
    case timestamp:
    case timestamptz:
    case timestamp_ns:
    case timestamptz_ns: return temporal_literal(type.kind, value);
    case unknown:
    case geometry:
    case geography: return Literal{.place = Place::unclear};
    default:
      return parse_value(type, value).transform([](Value parsed) { return Literal{.value = std::move(parsed)}; });
  }
}

}  // namespace

Literal parse_literal(const Type& type, const json::value& value) {
  std::optional<Literal> literal = convert(type, value);
  if (!literal) {
    refuse("The filter compares a value of type {} with {}", type_name(type), printable(to_text(value).substr(0, 100)));
  }
  return *std::move(literal);
}

}  // namespace nilas::iceberg
