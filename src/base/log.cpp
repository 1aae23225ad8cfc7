#include "base/log.h"

#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"

namespace nilas::log {
namespace {

Level least_level = Level::info;
Format line_format = Format::logfmt;
thread_local std::string request_id;

}  // namespace

void configure(Level level, Format format) {
  least_level = level;
  line_format = format;
}

void set_request(std::string_view id) {
  request_id = id;
}

void write(Level level, fmt::string_view format, fmt::format_args args) {
  if (level < least_level) return;
  constexpr std::array names{"debug", "info", "warning", "error"};
  json::object fields{{"time", iso_time(now_ms())}, {"level", names.at(std::to_underlying(level))}};
  if (!request_id.empty()) fields["request"] = request_id;
  std::string line;
  for (const auto& [name, value] : fields) line += fmt::format("{}={} ", name.data(), value.as_string().c_str());
  const json::value& message = fields["message"] = printable(fmt::vformat(format, args));
  line = line_format == Format::json ? to_text(fields) : line + "message=" + to_text(message);
  // One write, so that lines never mix. A log that is full or closed fails no request.
  static_cast<void>(std::fputs((line + '\n').c_str(), stderr));
}

}  // namespace nilas::log
