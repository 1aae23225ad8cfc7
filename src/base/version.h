#pragma once

#include <string_view>

namespace nilas {

std::string_view version();

}  // namespace nilas
