#include "iceberg/values/decimal.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "iceberg/values/binary.h"

namespace nilas::iceberg {
namespace {

constexpr std::int32_t most_digits = 38;

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

/// Removes the exponent from `text`.
std::optional<std::int64_t> take_exponent(std::string_view& text) {
  const std::size_t at = text.find_first_of("eE");
  if (at == std::string_view::npos) return 0;
  std::string_view digits = text.substr(at + 1);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  text = text.substr(0, at);
  const auto exponent = parse_integer(digits);
  return exponent && std::in_range<std::int32_t>(*exponent) ? exponent : std::nullopt;
}

}  // namespace

Int128 power_of_ten(std::int32_t exponent) {
  Int128 power = 1;
  for (std::int32_t i = 0; i < std::min(exponent, most_digits); ++i) power *= 10;
  return power;
}

std::size_t decimal_bytes(std::int32_t precision) {
  return encode_unscaled(power_of_ten(precision) - 1).size();
}

std::optional<Scaled> parse_decimal(std::string_view text, std::int32_t scale) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const auto exponent = take_exponent(text);
  std::string digits(text);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  if (!exponent || digits.empty() || !std::ranges::all_of(digits, is_digit)) return std::nullopt;

  const std::size_t zeros = digits.find_first_not_of('0');
  if (zeros == std::string::npos) return Scaled{};
  digits.erase(0, zeros);
  const std::int64_t whole = static_cast<std::int64_t>(point) - static_cast<std::int64_t>(zeros) + *exponent + scale;
  if (whole > most_digits) return Scaled{.unscaled = (negative ? -1 : 1) * power_of_ten(most_digits)};

  const auto kept = static_cast<std::size_t>(std::max<std::int64_t>(whole, 0));
  Scaled result{.exact = digits.find_first_not_of('0', kept) == std::string::npos};
  digits.resize(kept, '0');
  for (const char digit : digits) result.unscaled = (result.unscaled * 10) + (digit - '0');
  if (negative) result.unscaled = -result.unscaled - (result.exact ? 0 : 1);
  return result;
}

std::string format_decimal(Int128 unscaled, std::int32_t scale) {
  std::string text = fmt::format("{}", unscaled);
  if (scale == 0) return text;
  if (scale < 0 || scale > most_digits) return fmt::format("{}E{:+}", text, -std::int64_t{scale});
  const std::size_t sign = unscaled < 0 ? 1 : 0;
  const auto fraction = static_cast<std::size_t>(scale);
  if (text.size() - sign <= fraction) text.insert(sign, fraction + 1 - (text.size() - sign), '0');
  return text.insert(text.size() - fraction, ".");
}

}  // namespace nilas::iceberg
