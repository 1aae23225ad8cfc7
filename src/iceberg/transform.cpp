#include "iceberg/transform.h"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::iceberg {
namespace {

/// In the order of TransformKind.
constexpr std::array<std::string_view, 8> names = {"identity", "bucket", "truncate", "year",
                                                   "month",    "day",    "hour",     "void"};

bool has_parameter(TransformKind kind) {
  return kind == TransformKind::bucket || kind == TransformKind::truncate;
}

/// The digits of "NAME[DIGITS]"; empty when `text` has another form.
std::string_view digits_after(std::string_view name, std::string_view text) {
  if (!text.starts_with(name) || !text.substr(name.size()).starts_with('[') || !text.ends_with(']')) return {};
  const std::string_view digits = text.substr(name.size() + 1, text.size() - name.size() - 2);
  return digits.find_first_not_of("0123456789") == std::string_view::npos ? digits : std::string_view();
}

}  // namespace

Transform parse_transform(std::string_view text) {
  const std::string lower = to_lower(text);
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto kind = static_cast<TransformKind>(index);
    if (!has_parameter(kind)) {
      if (lower == names.at(index)) return {.kind = kind};
    } else if (const std::string_view digits = digits_after(names.at(index), lower); !digits.empty()) {
      const std::int64_t parameter = parse_integer(digits).value_or(0);
      if (parameter < 1 || parameter > std::numeric_limits<std::int32_t>::max()) {
        refuse("Invalid transform {}: its parameter must be a positive 32-bit integer", text);
      }
      return {.kind = kind, .parameter = static_cast<std::int32_t>(parameter)};
    }
  }
  return {.kind = TransformKind::unknown, .unknown_name = std::string(text)};
}

std::string transform_name(const Transform& transform) {
  if (transform.kind == TransformKind::unknown) return transform.unknown_name;
  const std::string_view name = names.at(static_cast<std::size_t>(transform.kind));
  return has_parameter(transform.kind) ? fmt::format("{}[{}]", name, transform.parameter) : std::string(name);
}

bool can_transform(const Transform& transform, const Type& source) {
  using enum TypeKind;
  const auto is = [&](std::initializer_list<TypeKind> kinds) { return std::ranges::contains(kinds, source.kind); };
  const bool is_timestamp = is({timestamp, timestamptz, timestamp_ns, timestamptz_ns});
  const bool can_truncate = is({int32, int64, decimal, string, binary});
  switch (transform.kind) {
    case TransformKind::identity: return source.is_primitive() && !is({geometry, geography});
    case TransformKind::bucket: return can_truncate || is_timestamp || is({date, time, uuid, fixed});
    case TransformKind::truncate: return can_truncate;
    case TransformKind::year:
    case TransformKind::month:
    case TransformKind::day: return is_timestamp || is({date});
    case TransformKind::hour: return is_timestamp;
    case TransformKind::always_null:
    case TransformKind::unknown: break;
  }
  return true;
}

Type result_type(const Transform& transform, const Type& source) {
  switch (transform.kind) {
    case TransformKind::bucket:
    case TransformKind::year:
    case TransformKind::month:
    case TransformKind::hour: return {.kind = TypeKind::int32};
    case TransformKind::day: return {.kind = TypeKind::date};
    case TransformKind::unknown: return {.kind = TypeKind::string};
    case TransformKind::identity:
    case TransformKind::truncate:
    case TransformKind::always_null: break;
  }
  return source;
}

}  // namespace nilas::iceberg
