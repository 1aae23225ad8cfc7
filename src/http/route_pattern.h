#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace nilas::http {

/// The segments of a path, still escaped, without empty ones: `//a/b/` is `a`, `b`.
std::vector<std::string_view> path_segments(std::string_view path);

/// Each `{name}` of a pattern with the segment that stood there, still escaped.
using Captures = std::vector<std::pair<std::string_view, std::string_view>>;

/// A path such as `/buckets/{bucket}`. The text must outlive it.
class RoutePattern {
 public:
  explicit RoutePattern(std::string_view text) : segments_(path_segments(text)) {}
  [[nodiscard]] std::optional<Captures> match(std::span<const std::string_view> segments) const;

 private:
  std::vector<std::string_view> segments_;
};

}  // namespace nilas::http
