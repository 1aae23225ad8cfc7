#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nilas {

inline constexpr std::int64_t second_ms = 1000;
inline constexpr std::int64_t minute_ms = 60 * second_ms;
inline constexpr std::int64_t hour_ms = 60 * minute_ms;
inline constexpr std::int64_t day_ms = 24 * hour_ms;

/// Milliseconds since the Unix epoch, the unit of every stored time.
std::int64_t now_ms();

/// 2027-01-02T14:45:23.120Z
std::string iso_time(std::int64_t ms);
/// Sat, 02 Jan 2027 14:45:23 GMT
std::string http_time(std::int64_t ms);
std::optional<std::int64_t> parse_http_time(std::string_view text);
/// 20270102T144523Z, as request signatures write it.
std::string compact_time(std::int64_t ms);
std::optional<std::int64_t> parse_compact_time(std::string_view text);

/// A length of time such as 90s, 15m, 12h or 7d, in milliseconds. Throws `invalid`, naming `what`.
std::int64_t parse_duration(std::string_view text, std::string_view what);

}  // namespace nilas
