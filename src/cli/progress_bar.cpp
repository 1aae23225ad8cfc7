#include "cli/progress_bar.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"

namespace nilas::cli {

ProgressBar::ProgressBar() : visible_(::isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb") {}

void ProgressBar::show(std::string_view label, std::int64_t done, std::int64_t total) {
  constexpr std::int64_t width = 30;
  if (total <= 0) {
    draw(printable(label) + "...");
    return;
  }
  const double share = std::clamp(static_cast<double>(done) / static_cast<double>(total), 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(share * width), '#');
  draw(fmt::format("[{:.<{}}] {:3.0f}% {}", filled, width, share * 100, printable(label)));
}

/// Clears the line, and turns wrapping off for as long as it writes.
void ProgressBar::draw(const std::string& text) {
  if (!visible_ || text == shown_) return;
  shown_ = text;
  static_cast<void>(std::fputs(("\r\x1b[K\x1b[?7l" + text + "\x1b[?7h").c_str(), stderr));
}

}  // namespace nilas::cli
