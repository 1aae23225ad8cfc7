#include "http/route_pattern.h"

#include <algorithm>

#include "base/text.h"

namespace nilas::http {

std::vector<std::string_view> path_segments(std::string_view path) {
  std::vector<std::string_view> segments = split(path, '/');
  std::erase(segments, "");
  return segments;
}

std::optional<Captures> RoutePattern::match(std::span<const std::string_view> segments) const {
  const auto fits = [](std::string_view wanted, std::string_view sent) { return wanted[0] == '{' || wanted == sent; };
  if (!std::ranges::equal(segments_, segments, fits)) return std::nullopt;
  Captures captures;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (segments_[i][0] == '{') captures.emplace_back(segments_[i].substr(1, segments_[i].size() - 2), segments[i]);
  }
  return captures;
}

}  // namespace nilas::http
