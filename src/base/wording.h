#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nilas {

/// "1 file", "3 files".
std::string counted(std::int64_t count, std::string_view noun);
/// "512 B", "1.5 GiB".
std::string spell_bytes(std::int64_t bytes);

}  // namespace nilas
