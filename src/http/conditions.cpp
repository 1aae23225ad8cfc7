#include "http/conditions.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"

namespace nilas::http {
namespace {

/// Nothing when the header is absent or is no date. HTTP's dates have whole seconds.
std::optional<bool> modified_since(const RequestHead& request, std::string_view header, const Version& version) {
  return request.header(header).and_then(parse_http_time).transform([&](std::int64_t time_ms) {
    return version.modified_ms / second_ms > time_ms / second_ms;
  });
}

/// A position too large to hold is past any end.
std::optional<std::int64_t> parse_position(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return parse_integer(text).value_or(INT64_MAX);
}

}  // namespace

std::string_view unquoted_etag(std::string_view etag) {
  etag = trim(etag);
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  return etag.size() >= 2 && etag.starts_with('"') && etag.ends_with('"') ? etag.substr(1, etag.size() - 2) : etag;
}

bool etag_matches(std::string_view list, std::string_view etag) {
  return trim(list) == "*" || std::ranges::contains(split(list, ','), unquoted_etag(etag), unquoted_etag);
}

bool is_not_modified(const RequestHead& request, const Version& version) {
  if (const std::optional<std::string_view> wanted = request.header("if-match")) {
    if (!etag_matches(*wanted, version.etag))
      fail(ErrorKind::precondition_failed, "The If-Match condition does not hold");
  } else if (modified_since(request, "if-unmodified-since", version).value_or(false)) {
    fail(ErrorKind::precondition_failed, "The If-Unmodified-Since condition does not hold");
  }
  if (const std::optional<std::string_view> known = request.header("if-none-match"))
    return etag_matches(*known, version.etag);
  return !modified_since(request, "if-modified-since", version).value_or(true);
}

std::optional<Range> requested_range(const RequestHead& request, const Version& version, std::int64_t size) {
  constexpr std::string_view unit = "bytes=";
  const std::string_view header = request.header("range").value_or("");
  if (!header.starts_with(unit)) return std::nullopt;
  if (const std::optional<std::string_view> known = request.header("if-range")) {
    if (unquoted_etag(*known) != version.etag && *known != http_time(version.modified_ms)) return std::nullopt;
  }
  const std::vector<std::string_view> ends = split(trim(header.substr(unit.size())), '-');
  if (ends.size() != 2) return std::nullopt;
  std::optional<std::int64_t> first = parse_position(ends[0]);
  std::optional<std::int64_t> last = ends[1].empty() ? INT64_MAX : parse_position(ends[1]);
  if (ends[0].empty() && !ends[1].empty() && last) {
    first = size - std::min(size, *last);
    last = INT64_MAX;
  }
  if (!first || !last || *last < *first) return std::nullopt;
  if (*first >= size) fail(ErrorKind::bad_range, "The range {} lies outside the object's {} bytes", header, size);
  return Range{*first, std::min(*last, size - 1) - *first + 1};
}

}  // namespace nilas::http
