#include "api/arn.h"

#include "base/text.h"
#include "catalog/location.h"

namespace nilas::api {

std::optional<Arn> parse_arn(std::string_view text) {
  constexpr std::string_view marker = ":bucket/";
  const std::size_t start = text.find(marker);
  if (start == std::string_view::npos || !(text.starts_with("arn:") || text.starts_with("acs:"))) return std::nullopt;
  const std::vector<std::string_view> parts = split(text.substr(start + marker.size()), '/');
  if (parts.size() != 1 && (parts.size() != 3 || parts[1] != "table" || parts[2].empty())) return std::nullopt;
  return Arn{std::string(text.substr(0, start + 1)), std::string(parts[0]),
             std::string(parts.size() == 3 ? parts[2] : "")};
}

std::string bucket_of_warehouse(std::string_view warehouse) {
  warehouse = trim(warehouse);
  if (warehouse.ends_with('/')) warehouse.remove_suffix(1);
  if (const std::optional<Arn> arn = parse_arn(warehouse); arn && arn->table_id.empty()) return arn->bucket;
  if (const auto place = catalog::parse_location(warehouse); place && place->key.empty())
    return std::string(place->bucket);
  return std::string(warehouse);
}

}  // namespace nilas::api
