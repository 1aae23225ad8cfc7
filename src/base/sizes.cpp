#include "base/sizes.h"

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace nilas {

std::int64_t parse_size(std::string_view text, std::string_view what) {
  constexpr std::string_view prefixes = "kmgt";
  constexpr double largest = 1e18;
  const std::string spelled = to_lower(trim(text));
  double count = -1;
  const char* end =
      std::from_chars(spelled.data(), spelled.data() + spelled.size(), count, std::chars_format::fixed).ptr;
  const std::string_view unit = *end == '\0' ? "m" : trim(end);
  const std::size_t power = prefixes.find(unit.front()) + 1;
  const std::string_view rest = unit.substr(1);
  const double bytes = std::ldexp(count, 10 * static_cast<int>(power));
  if (power > 0 && (rest.empty() || rest == "b" || rest == "i" || rest == "ib") && bytes >= 0 && bytes < largest) {
    return static_cast<std::int64_t>(bytes);
  }
  refuse("{} must be a size such as 512MiB or 2GiB, not '{}'", what, text);
}

}  // namespace nilas
