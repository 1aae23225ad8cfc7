#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace nilas {

/// Lower case.
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Escapes all but RFC 3986's unreserved characters.
std::string percent_encode(std::string_view text);
/// As `percent_encode`, but keeps slashes.
std::string percent_encode_path(std::string_view text);
/// Throws `invalid` for a malformed escape.
std::string percent_decode(std::string_view text);
/// As `percent_decode`, and a plus sign is a space.
std::string form_decode(std::string_view text);

/// Decoded names and values, in the order sent.
using Parameters = std::vector<std::pair<std::string, std::string>>;
/// Reads a query string or a form body.
Parameters parse_parameters(std::string_view text);
/// The first value of that name.
std::optional<std::string_view> find_parameter(const Parameters& parameters, std::string_view name);

}  // namespace nilas
