#include "maintenance/sweep/path_filter.h"

#include <algorithm>

namespace nilas::maintenance {
namespace {

constexpr std::size_t least_unsettled = 65'536;

}  // namespace

void PathFilter::add(std::string_view path) {
  hashes_.push_back(std::hash<std::string_view>{}(path));
  // Merged manifests name the same files over and over.
  if (hashes_.size() - settled_ > std::max(least_unsettled, settled_ / 2)) settle();
}

bool PathFilter::may_hold(std::string_view path) {
  if (settled_ < hashes_.size()) settle();
  return std::ranges::binary_search(hashes_, std::hash<std::string_view>{}(path));
}

void PathFilter::settle() {
  const auto middle = hashes_.begin() + static_cast<std::ptrdiff_t>(settled_);
  std::sort(middle, hashes_.end());
  std::ranges::inplace_merge(hashes_, middle);
  hashes_.erase(std::ranges::unique(hashes_).begin(), hashes_.end());
  settled_ = hashes_.size();
}

}  // namespace nilas::maintenance
