#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nilas {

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

}  // namespace nilas
