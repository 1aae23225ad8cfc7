#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nilas::cli {

/// One line on a terminal's standard error, gone when this is.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { draw(""); }

  [[nodiscard]] bool is_visible() const { return visible_; }
  /// `total` is 0 when the work cannot be counted.
  void show(std::string_view label, std::int64_t done, std::int64_t total);

 private:
  void draw(const std::string& text);

  bool visible_;
  std::string shown_;
};

}  // namespace nilas::cli
