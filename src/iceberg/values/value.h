#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace nilas::iceberg {

__extension__ using Int128 = __int128;

/// One value of a primitive type, which is known from elsewhere. Promoting `int`, `float` or `decimal` leaves it as it
/// is. The alternatives are:
///   - null;
///   - `boolean`;
///   - `int`, `long`, `date` (days), `time` and the timestamps (in their type's unit);
///   - `float` and `double`;
///   - `decimal`, unscaled;
///   - the bytes of `string`, `uuid` (16, big-endian), `fixed`, `binary`, and the spatial types.
template <typename Bytes>
using BasicValue = std::variant<std::monostate, bool, std::int64_t, double, Int128, Bytes>;

using Value = BasicValue<std::string>;
/// A value whose bytes belong to something else.
using ValueView = BasicValue<std::string_view>;

ValueView view_of(const Value& value);
Value copy_of(const ValueView& value);

template <typename Bytes>
bool is_null(const BasicValue<Bytes>& value) {
  return value.index() == 0;
}

bool is_nan(const ValueView& value);

/// Iceberg's sort order for two values of one type: null first, -0.0 before 0.0, NaN last, bytes unsigned.
std::strong_ordering compare(const ValueView& a, const ValueView& b);

/// Appends bytes that are equal exactly when the values compare equal, and that no other value's begin with.
void append_key(std::string& key, const ValueView& value);

}  // namespace nilas::iceberg
