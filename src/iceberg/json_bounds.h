#pragma once

#include <string_view>

#include "base/json.h"

namespace nilas::iceberg {

/// Throws `invalid`, naming `what`, when a document that holds this part could be too deep for Nilas to read back, or
/// when a key or string is too long for Java to read.
void check_json_bounds(const json::value& part, std::string_view what);

/// The same checks, for text that will be written as a key or as a string.
void check_key_length(std::string_view key, std::string_view what);
void check_string_length(std::string_view text, std::string_view what);

}  // namespace nilas::iceberg
