#include "base/clock.h"

#include <array>
#include <chrono>
#include <ctime>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas {
namespace {

constexpr const char* http_pattern = "%a, %d %b %Y %H:%M:%S GMT";
constexpr const char* compact_pattern = "%Y%m%dT%H%M%SZ";

std::string format_time(std::int64_t ms, const char* pattern) {
  const std::time_t seconds = ms / 1000;
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &fields)};
}

std::optional<std::int64_t> parse_time(const std::string& text, const char* pattern) {
  std::tm fields{};
  const char* end = strptime(text.c_str(), pattern, &fields);
  if (end == nullptr || *end != '\0') return std::nullopt;
  return timegm(&fields) * 1000;
}

}  // namespace

std::int64_t now_ms() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string iso_time(std::int64_t ms) {
  return fmt::format("{}.{:03}Z", format_time(ms, "%Y-%m-%dT%H:%M:%S"), ms % 1000);
}

std::string http_time(std::int64_t ms) {
  return format_time(ms, http_pattern);
}

std::optional<std::int64_t> parse_http_time(std::string_view text) {
  return parse_time(std::string(text), http_pattern);
}

std::string compact_time(std::int64_t ms) {
  return format_time(ms, compact_pattern);
}

std::optional<std::int64_t> parse_compact_time(std::string_view text) {
  return parse_time(std::string(text), compact_pattern);
}

std::int64_t parse_duration(std::string_view text, std::string_view what) {
  struct Unit {
    std::string_view name;
    std::int64_t ms;
  };
  constexpr auto units =
      std::to_array<Unit>({{"seconds", second_ms}, {"minutes", minute_ms}, {"hours", hour_ms}, {"days", day_ms}});
  constexpr std::int64_t longest_ms = 36'500 * day_ms;
  const std::string spelled = to_lower(trim(text));
  const std::size_t digits = std::min(spelled.find_first_not_of("0123456789"), spelled.size());
  const std::optional<std::int64_t> count = parse_integer(spelled.substr(0, digits));
  const std::string_view suffix = trim(std::string_view(spelled).substr(digits));
  for (const Unit& unit : units) {
    if (count && !suffix.empty() && unit.name.starts_with(suffix) && *count <= longest_ms / unit.ms)
      return *count * unit.ms;
  }
  refuse("{} must be a length of time such as 90s, 15m, 12h or 7d, not '{}'", what, text);
}

}  // namespace nilas
