#pragma once

#include <string>
#include <string_view>

namespace nilas {

/// Throws `invalid` when `bytes` are damaged, or come to more than `limit_bytes`.
std::string gunzip(std::string_view bytes, std::size_t limit_bytes);

}  // namespace nilas
