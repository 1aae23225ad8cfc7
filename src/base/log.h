#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/base.h>

/// One line an event, on standard error. Control characters in a message are escaped.
namespace nilas::log {

enum class Level : std::uint8_t { debug, info, warning, error };

void set_level(Level level);
void write(Level level, fmt::string_view format, fmt::format_args args);

template <typename... Args>
void at(Level level, fmt::format_string<Args...> format, Args&&... args) {
  write(level, format.get(), fmt::make_format_args(args...));
}

}  // namespace nilas::log
