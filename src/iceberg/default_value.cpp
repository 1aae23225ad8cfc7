#include "iceberg/default_value.h"

#include <chrono>
#include <cmath>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"

namespace nilas::iceberg {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// -1 unless `text` is exactly `width` digits.
int number_of(std::string_view text, std::size_t width) {
  return text.size() == width && is_digits(text) ? static_cast<int>(parse_integer(text).value_or(-1)) : -1;
}

bool is_decimal(std::string_view text, const Type& type) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const std::vector<std::string_view> parts = split(text, '.');
  if (parts.size() != (type.scale == 0 ? 1U : 2U) || !is_digits(parts[0])) return false;
  if (type.scale > 0 && (!is_digits(parts[1]) || std::ssize(parts[1]) != type.scale)) return false;
  const std::string_view whole = parts[0].substr(std::min(parts[0].find_first_not_of('0'), parts[0].size()));
  return std::ssize(whole) <= type.precision - type.scale;
}

bool is_date(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '-');
  if (parts.size() != 3) return false;
  const int year = number_of(parts[0], 4);
  const int month = number_of(parts[1], 2);
  const int day = number_of(parts[2], 2);
  return year >= 0 && month > 0 && day > 0 && (std::chrono::year(year) / month / day).ok();
}

/// HH:MM, HH:MM:SS or HH:MM:SS.FRACTION
bool is_time(std::string_view text) {
  const std::vector<std::string_view> halves = split(text, '.');
  const std::vector<std::string_view> parts = split(halves[0], ':');
  if (parts.size() < 2 || parts.size() > 3 || halves.size() > parts.size() - 1) return false;
  if (halves.size() == 2 && (!is_digits(halves[1]) || halves[1].size() > 9)) return false;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const int number = number_of(parts[index], 2);
    if (number < 0 || number >= (index == 0 ? 24 : 60)) return false;
  }
  return true;
}

bool is_timestamp(std::string_view text, TypeKind kind) {
  if (kind == TypeKind::timestamptz || kind == TypeKind::timestamptz_ns) {
    const std::string_view zone = text.ends_with('Z') ? "Z" : "+00:00";
    if (!text.ends_with(zone)) return false;
    text.remove_suffix(zone.size());
  }
  const std::vector<std::string_view> parts = split(text, 'T');
  if (parts.size() != 2 || !is_date(parts[0]) || !is_time(parts[1])) return false;
  const bool fits_nanoseconds = parts[0] > "1677-09-21" && parts[0] < "2262-04-11";
  return fits_nanoseconds || kind == TypeKind::timestamp || kind == TypeKind::timestamptz;
}

bool is_text_of(const Type& type, std::string_view text) {
  switch (type.kind) {
    case TypeKind::string: return true;
    case TypeKind::decimal: return is_decimal(text, type);
    case TypeKind::uuid: return is_uuid(text);
    case TypeKind::binary: return from_hex(text).has_value();
    case TypeKind::fixed: return std::ssize(text) == 2 * std::int64_t{type.length} && from_hex(text);
    case TypeKind::date: return is_date(text);
    case TypeKind::time: return is_time(text);
    case TypeKind::timestamp:
    case TypeKind::timestamptz:
    case TypeKind::timestamp_ns:
    case TypeKind::timestamptz_ns: return is_timestamp(text, type.kind);
    default: return false;
  }
}

template <typename Number>
bool is_number_of(const json::value& value) {
  if constexpr (std::integral<Number>) {
    return !value.is_double() && value.try_to_number<Number>().has_value();
  } else {
    return value.is_number() && std::isfinite(static_cast<Number>(value.to_number<double>()));
  }
}

bool is_value_of(const Type& type, const json::value& value) {
  switch (type.kind) {
    case TypeKind::boolean: return value.is_bool();
    case TypeKind::int32: return is_number_of<std::int32_t>(value);
    case TypeKind::int64: return is_number_of<std::int64_t>(value);
    case TypeKind::float32: return is_number_of<float>(value);
    case TypeKind::float64: return is_number_of<double>(value);
    default: return value.is_string() && is_text_of(type, value.get_string());
  }
}

}  // namespace

json::value parse_default(const Field& field, const json::value& value) {
  if (!is_value_of(field.type, value)) {
    refuse("Invalid default for field '{}' of type {}: {}", field.name, type_name(field.type), to_text(value));
  }
  // Java refuses a floating-point default that is written without a point or an exponent.
  const bool is_floating = field.type.kind == TypeKind::float32 || field.type.kind == TypeKind::float64;
  return is_floating ? json::value(value.to_number<double>()) : value;
}

}  // namespace nilas::iceberg
