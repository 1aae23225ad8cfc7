#include "base/wording.h"

#include <array>

#include <fmt/format.h>

#include "base/limits.h"

namespace nilas {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string spell_bytes(std::int64_t bytes) {
  if (bytes < limits::kib) return fmt::format("{} B", bytes);
  constexpr std::array units = {"KiB", "MiB", "GiB", "TiB"};
  double amount = static_cast<double>(bytes) / limits::kib;
  std::size_t unit = 0;
  for (; amount >= limits::kib && unit + 1 < units.size(); ++unit) amount /= limits::kib;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

}  // namespace nilas
