#include "catalog/location.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace nilas::catalog {

std::optional<Location> parse_location(std::string_view uri) {
  constexpr auto schemes = std::to_array<std::string_view>({"s3://", "s3a://", "s3n://", "oss://"});
  const auto* scheme = std::ranges::find_if(
      schemes, [&](std::string_view each) { return equals_ignoring_case(uri.substr(0, each.size()), each); });
  if (scheme == schemes.end()) return std::nullopt;
  uri.remove_prefix(scheme->size());
  const std::size_t slash = uri.find('/');
  return Location{uri.substr(0, slash), slash == std::string_view::npos ? "" : uri.substr(slash + 1),
                  scheme->substr(0, scheme->find(':'))};
}

}  // namespace nilas::catalog
