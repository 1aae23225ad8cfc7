#pragma once

#include <cstdint>
#include <limits>

namespace nilas::maintenance {

inline constexpr std::int64_t forever_ms = std::numeric_limits<std::int64_t>::max();

/// `time_ms + length_ms`, or `forever_ms` if that is more. The length is not negative.
constexpr std::int64_t time_after(std::int64_t time_ms, std::int64_t length_ms) {
  return time_ms > forever_ms - length_ms ? forever_ms : time_ms + length_ms;
}

}  // namespace nilas::maintenance
