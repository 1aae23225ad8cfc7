#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/base.h>

/// One line an event, on standard error: its time, level, request if it has one, and message.
namespace nilas::log {

enum class Level : std::uint8_t { debug, info, warning, error, off };
enum class Format : std::uint8_t { logfmt, json };

/// Call it before any thread starts.
void configure(Level level, Format format);
void write(Level level, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void at(Level level, fmt::format_string<Args...> format, Args&&... args) {
  write(level, format.get(), fmt::make_format_args(args...));
}

/// What this thread logs from now on belongs to the request with that id.
void set_request(std::string_view id);

}  // namespace nilas::log
