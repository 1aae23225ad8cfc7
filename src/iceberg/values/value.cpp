#include "iceberg/values/value.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace nilas::iceberg {
namespace {

template <typename To, typename From>
BasicValue<To> convert(const BasicValue<From>& value) {
  return std::visit(
      []<typename T>(const T& held) {
        return BasicValue<To>(std::in_place_type<std::conditional_t<std::is_same_v<T, From>, To, T>>, held);
      },
      value);
}

double with_one_nan(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
}

template <typename T>
void append_bits(std::string& key, T value) {
  const auto bits = std::bit_cast<std::array<char, sizeof(T)>>(value);
  key.append(bits.data(), bits.size());
}

}  // namespace

ValueView view_of(const Value& value) {
  return convert<std::string_view>(value);
}

Value copy_of(const ValueView& value) {
  return convert<std::string>(value);
}

bool is_nan(const ValueView& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && std::isnan(*number);
}

std::strong_ordering compare(const ValueView& a, const ValueView& b) {
  if (a.index() != b.index()) return a.index() <=> b.index();
  return std::visit(
      [&]<typename T>(const T& left) -> std::strong_ordering {
        if constexpr (std::is_same_v<T, double>) {
          return std::strong_order(with_one_nan(left), with_one_nan(std::get<T>(b)));
        } else {
          return left <=> std::get<T>(b);
        }
      },
      a);
}

void append_key(std::string& key, const ValueView& value) {
  key.push_back(static_cast<char>(value.index()));
  std::visit(
      [&]<typename T>(const T& held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          append_bits(key, held.size());
          key.append(held);
        } else if constexpr (std::is_same_v<T, double>) {
          append_bits(key, with_one_nan(held));
        } else if constexpr (!std::is_same_v<T, std::monostate>) {
          append_bits(key, held);
        }
      },
      value);
}

}  // namespace nilas::iceberg
