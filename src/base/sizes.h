#pragma once

#include <cstdint>
#include <string_view>

namespace nilas {

/// A size such as 512MiB, 64m or 1.5 GB, in bytes. Every unit is binary, and a bare number counts MiB.
/// Throws `invalid`, naming `what`.
std::int64_t parse_size(std::string_view text, std::string_view what);

}  // namespace nilas
