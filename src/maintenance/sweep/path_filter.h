#pragma once

#include <string_view>
#include <vector>

namespace nilas::maintenance {

/// A set of paths at 8 bytes each. It never misses one that was added; it may, most rarely, hold one that was not.
class PathFilter {
 public:
  void add(std::string_view path);
  [[nodiscard]] bool may_hold(std::string_view path);

 private:
  void settle();

  std::vector<std::size_t> hashes_;
  /// How many at the front are sorted and distinct.
  std::size_t settled_ = 0;
};

}  // namespace nilas::maintenance
