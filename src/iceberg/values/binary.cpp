#include "iceberg/values/binary.h"

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "iceberg/values/calendar.h"
#include "iceberg/values/decimal.h"

namespace nilas::iceberg {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename T>
T load(std::string_view bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof(T));
  return value;
}

template <typename T>
std::string store(T value) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  return {bytes.data(), bytes.size()};
}

ValueView decode_integer(TypeKind type, std::string_view bytes) {
  if (bytes.size() == 8) return load<std::int64_t>(bytes);
  if (bytes.size() != 4) return {};
  const std::int64_t narrow = load<std::int32_t>(bytes);
  if (type != TypeKind::timestamp && type != TypeKind::timestamp_ns) return narrow;
  // The column was a date, and the bound is that day's midnight.
  std::int64_t ticks = 0;
  if (__builtin_mul_overflow(narrow, seconds_per_day * ticks_per_second(type), &ticks)) return {};
  return ticks;
}

}  // namespace

std::optional<Int128> decode_unscaled(std::string_view bytes) {
  if (bytes.empty() || bytes.size() > sizeof(Int128)) return std::nullopt;
  Int128 value = (bytes[0] & 0x80) != 0 ? -1 : 0;
  for (const char byte : bytes) value = (value << 8) | static_cast<std::uint8_t>(byte);
  return value;
}

std::string encode_unscaled(Int128 value, std::size_t at_least) {
  const Int128 magnitude = value < 0 ? ~value : value;
  std::size_t size = at_least;
  while (size < sizeof(Int128) && (magnitude >> (8 * size - 1)) != 0) ++size;
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[size - 1 - i] = static_cast<char>(value >> (8 * i));
  return bytes;
}

ValueView decode_value(TypeKind type, std::string_view bytes) {
  using enum TypeKind;
  switch (type) {
    case boolean: return bytes.size() == 1 ? ValueView(bytes[0] != 0) : ValueView();
    case int32:
    case int64:
    case date:
    case time:
    case timestamp:
    case timestamptz:
    case timestamp_ns:
    case timestamptz_ns: return decode_integer(type, bytes);
    case float32:
    case float64:
      if (bytes.size() == 4) return static_cast<double>(load<float>(bytes));
      return bytes.size() == 8 ? ValueView(load<double>(bytes)) : ValueView();
    case decimal: {
      const auto unscaled = decode_unscaled(bytes);
      return unscaled ? ValueView(*unscaled) : ValueView();
    }
    case string:
    case uuid:
    case fixed:
    case binary:
    case geometry:
    case geography: return bytes;
    default: return {};
  }
}

bool fits(const Type& type, const ValueView& value) {
  if (is_null(value)) return true;
  const auto* integer = std::get_if<std::int64_t>(&value);
  const auto* unscaled = std::get_if<Int128>(&value);
  const auto* bytes = std::get_if<std::string_view>(&value);
  using enum TypeKind;
  switch (type.kind) {
    case boolean: return std::holds_alternative<bool>(value);
    case int32:
    case date: return integer != nullptr && std::in_range<std::int32_t>(*integer);
    case int64:
    case time:
    case timestamp:
    case timestamptz:
    case timestamp_ns:
    case timestamptz_ns: return integer != nullptr;
    case float32:
    case float64: return std::holds_alternative<double>(value);
    // Truncation can take a value past its precision, so the size is the test.
    case decimal: return unscaled != nullptr && encode_unscaled(*unscaled).size() <= decimal_bytes(type.precision);
    case uuid: return bytes != nullptr && bytes->size() == 16;
    case fixed: return bytes != nullptr && std::cmp_equal(bytes->size(), type.length);
    case string:
    case binary:
    case geometry:
    case geography: return bytes != nullptr;
    default: return false;
  }
}

std::string encode_value(const Type& type, const ValueView& value) {
  if (is_null(value) || !fits(type, value)) refuse("A value is not of the type {}", type_name(type));
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    const bool narrow = type.kind == TypeKind::int32 || type.kind == TypeKind::date;
    return narrow ? store(static_cast<std::int32_t>(*integer)) : store(*integer);
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return type.kind == TypeKind::float32 ? store(static_cast<float>(*number)) : store(*number);
  }
  if (const auto* unscaled = std::get_if<Int128>(&value)) return encode_unscaled(*unscaled);
  if (const auto* flag = std::get_if<bool>(&value)) return store(*flag);
  return std::string(std::get<std::string_view>(value));
}

}  // namespace nilas::iceberg
