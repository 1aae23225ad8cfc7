#include "iceberg/values/json_value.h"

#include <cmath>
#include <limits>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"
#include "iceberg/values/decimal.h"

namespace nilas::iceberg {
namespace {

std::optional<double> parse_floating(TypeKind type, const json::value& value) {
  if (value == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (value == "Infinity") return std::numeric_limits<double>::infinity();
  if (value == "-Infinity") return -std::numeric_limits<double>::infinity();
  if (!value.is_number()) return std::nullopt;
  const auto number = value.to_number<double>();
  if (type == TypeKind::float64) return number;
  const auto narrow = static_cast<float>(number);
  return std::isinf(narrow) ? std::nullopt : std::optional<double>(narrow);
}

std::optional<Int128> parse_unscaled(const Type& type, std::string_view text) {
  const auto number = parse_decimal(text, type.scale);
  const Int128 limit = power_of_ten(type.precision);
  if (!number || !number->exact || number->unscaled >= limit || number->unscaled <= -limit) return std::nullopt;
  return number->unscaled;
}

std::optional<Value> parse_text(const Type& type, std::string_view text) {
  using enum TypeKind;
  switch (type.kind) {
    case decimal: return parse_unscaled(type, text);
    case date:
    case time:
    case timestamp:
    case timestamptz:
    case timestamp_ns:
    case timestamptz_ns: return parse_temporal(type.kind, text);
    case uuid: return parse_uuid(text);
    case fixed:
    case binary: return from_hex(text);
    case string:
    case geometry:
    case geography: return std::string(text);
    default: return std::nullopt;
  }
}

std::optional<Value> parse_unchecked(const Type& type, const json::value& value) {
  if (value.is_null()) return Value();
  if (value.is_bool()) return value.get_bool();
  if (type.kind == TypeKind::float32 || type.kind == TypeKind::float64) return parse_floating(type.kind, value);
  if (value.is_string()) return parse_text(type, value.get_string());
  if (value.is_int64() && (type.kind == TypeKind::int32 || type.kind == TypeKind::int64)) return value.get_int64();
  return std::nullopt;
}

json::value floating_json(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return number;
}

std::string format_bytes(TypeKind type, std::string_view bytes) {
  if (type == TypeKind::fixed || type == TypeKind::binary) return bytes_text(bytes);
  if (type != TypeKind::uuid) return std::string(bytes);
  std::string text = to_hex(bytes);
  for (const std::size_t dash : {8U, 13U, 18U, 23U}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace

std::string bytes_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (char& digit : text) digit = digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
  return text;
}

std::optional<std::string> parse_uuid(std::string_view text) {
  if (!is_uuid(text)) return std::nullopt;
  std::string digits(text);
  std::erase(digits, '-');
  return from_hex(digits);
}

std::optional<Value> parse_value(const Type& type, const json::value& value) {
  std::optional<Value> parsed = parse_unchecked(type, value);
  return parsed && fits(type, view_of(*parsed)) ? parsed : std::nullopt;
}

json::value value_json(const Type& type, const ValueView& value) {
  if (!fits(type, value)) refuse("A value is not of the type {}", type_name(type));
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    if (type.kind == TypeKind::int32 || type.kind == TypeKind::int64) return *integer;
    return json::string(format_temporal(type.kind, *integer));
  }
  if (const auto* bytes = std::get_if<std::string_view>(&value)) return json::string(format_bytes(type.kind, *bytes));
  if (const auto* unscaled = std::get_if<Int128>(&value)) return json::string(format_decimal(*unscaled, type.scale));
  if (const auto* number = std::get_if<double>(&value)) return floating_json(*number);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  return nullptr;
}

}  // namespace nilas::iceberg
