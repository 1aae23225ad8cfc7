#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/request_head.h"

/// Conditional and range requests (RFC 9110). An ETag may be given with or without its quotes.
namespace nilas::http {

std::string_view unquoted_etag(std::string_view etag);
/// Whether the list of an If-Match or If-None-Match header names `etag`.
bool etag_matches(std::string_view list, std::string_view etag);

struct Version {
  std::string_view etag;
  std::int64_t modified_ms = 0;
};

/// Whether a GET or HEAD is to be answered 304. Throws `precondition_failed`.
bool is_not_modified(const RequestHead& request, const Version& version);

struct Range {
  std::int64_t first = 0;
  std::int64_t length = 0;
};

/// The one range that is asked for; nothing for the whole, which is also the answer to several ranges or a malformed
/// one. Throws `bad_range` when it lies past the end.
std::optional<Range> requested_range(const RequestHead& request, const Version& version, std::int64_t size);

}  // namespace nilas::http
