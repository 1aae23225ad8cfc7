#include "iceberg/values/apply_transform.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"

namespace nilas::iceberg {
namespace {

/// MurmurHash3, x86 variant, with seed 0.
std::int32_t murmur3(std::string_view bytes) {
  std::uint32_t hash = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    const std::size_t size = std::min<std::size_t>(4, bytes.size() - at);
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + at, size);
    hash ^= std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U;
    if (size == 4) hash = (std::rotl(hash, 13) * 5) + 0xE6546B64U;
  }
  hash ^= static_cast<std::uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16U)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13U)) * 0xC2B2AE35U;
  return static_cast<std::int32_t>(hash ^ (hash >> 16U));
}

bool starts_code_point(char byte) {
  return (byte & 0xC0) != 0x80;
}

std::string_view first_code_points(std::string_view text, std::size_t count) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_code_point(text[at]) && count-- == 0) return text.substr(0, at);
  }
  return text;
}

Int128 round_down(Int128 value, std::int32_t width) {
  Int128 rounded = 0;
  __builtin_sub_overflow(value, ((value % width) + width) % width, &rounded);
  return rounded;
}

ValueView truncate(std::int32_t width, TypeKind source, const ValueView& value) {
  if (const auto* bytes = std::get_if<std::string_view>(&value)) {
    const auto count = static_cast<std::size_t>(width);
    return source == TypeKind::string ? first_code_points(*bytes, count) : bytes->substr(0, count);
  }
  if (const auto* unscaled = std::get_if<Int128>(&value)) return round_down(*unscaled, width);
  const auto rounded = static_cast<std::int64_t>(round_down(std::get<std::int64_t>(value), width));
  return source == TypeKind::int32 ? static_cast<std::int32_t>(rounded) : rounded;
}

std::int64_t period(TransformKind kind, TypeKind source, std::int64_t value) {
  const std::int64_t per_second = ticks_per_second(source);
  if (kind == TransformKind::hour) return static_cast<std::int32_t>(floor_divide(value, 3600 * per_second));
  const auto day =
      static_cast<std::int32_t>(source == TypeKind::date ? value : floor_divide(value, seconds_per_day * per_second));
  if (kind == TransformKind::day) return day;
  return kind == TransformKind::month ? month_of_day(day) : floor_divide(month_of_day(day), 12);
}

}  // namespace

std::size_t code_points(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_code_point));
}

std::int32_t bucket_hash(TypeKind source, const ValueView& value) {
  if (const auto* bytes = std::get_if<std::string_view>(&value)) return murmur3(*bytes);
  if (const auto* unscaled = std::get_if<Int128>(&value)) return murmur3(encode_unscaled(*unscaled));
  // Nanoseconds are hashed as microseconds.
  const std::int64_t number = floor_divide(std::get<std::int64_t>(value), ticks_per_second(source) / 1'000'000);
  const auto bytes = std::bit_cast<std::array<char, 8>>(number);
  return murmur3({bytes.data(), bytes.size()});
}

bool preserves_order(const Transform& transform) {
  return transform.kind != TransformKind::bucket && transform.kind != TransformKind::always_null &&
         transform.kind != TransformKind::unknown;
}

ValueView apply_transform(const Transform& transform, TypeKind source, const ValueView& value) {
  if (is_null(value)) return {};
  switch (transform.kind) {
    case TransformKind::identity: return value;
    case TransformKind::bucket: return std::int64_t{(bucket_hash(source, value) & 0x7FFFFFFF) % transform.parameter};
    case TransformKind::truncate: return truncate(transform.parameter, source, value);
    case TransformKind::year:
    case TransformKind::month:
    case TransformKind::day:
    case TransformKind::hour: return period(transform.kind, source, std::get<std::int64_t>(value));
    case TransformKind::always_null: return {};
    case TransformKind::unknown: break;
  }
  refuse("The transform '{}' is unknown", transform.unknown_name);
}

}  // namespace nilas::iceberg
