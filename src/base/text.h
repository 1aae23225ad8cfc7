#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nilas {

/// Empty pieces are kept. The pieces point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);
std::string_view trim(std::string_view text);

/// ASCII letters only.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);

/// The whole of `text` as a number, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text, int base = 10);

bool is_utf8(std::string_view text);
/// `text` with control characters and bytes that are not UTF-8 written as escapes, fit for a log, XML or JSON.
std::string printable(std::string_view text);
/// `text` as one word of a shell command, in quotes only if it needs them.
std::string shell_word(std::string_view text);

}  // namespace nilas
