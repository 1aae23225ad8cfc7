#include "cli/control_plane.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/names.h"
#include "cli/output.h"

namespace nilas::cli {

std::string arn_of(std::string_view bucket) {
  return fmt::format("arn:aws:s3tables:us-east-1:000000000000:bucket/{}", bucket);
}

json::array list_all(Client& client, std::string_view base, const std::vector<std::string>& segments,
                     std::string_view field, Parameters query) {
  json::array items;
  std::string& token = query.emplace_back("continuationToken", "").second;
  do {
    const json::value page = client.get(target(base, segments, query));
    JsonFields fields(page, "the server's reply");
    for (const json::value& item : fields.elements(field)) items.push_back(item);
    token = fields.optional<std::string>("continuationToken").value_or("");
  } while (!token.empty());
  return items;
}

std::vector<std::vector<std::string>> places_within(Client& client, const std::optional<std::string>& name) {
  if (name) return {catalog::parse_spelled(*name)};
  std::vector<std::vector<std::string>> places;
  for (const json::value& bucket : list_all(client, "/buckets", {}, "tableBuckets")) {
    places.push_back({std::string(bucket.at("name").as_string())});
  }
  return places;
}

StringMap parse_pairs(const Arguments& arguments, std::string_view option) {
  StringMap pairs;
  for (const std::string_view pair : arguments.values(option)) {
    const std::size_t equals = pair.find('=');
    const std::string_view name = trim(pair.substr(0, equals));
    if (equals == std::string_view::npos || name.empty()) refuse("{} must be NAME=VALUE, not '{}'", option, pair);
    pairs.insert_or_assign(std::string(name), std::string(pair.substr(equals + 1)));
  }
  return pairs;
}

void print_pairs(std::string_view heading, const json::value& pairs) {
  std::vector<std::vector<std::string>> rows{{}, {std::string(heading), "VALUE"}};
  for (const auto& [name, value] : json_as<StringMap>(pairs, heading)) rows.push_back({name, value});
  if (!pairs.as_object().empty()) print_aligned(rows);
}

}  // namespace nilas::cli
