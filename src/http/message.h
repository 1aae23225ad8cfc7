#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/request_head.h"

namespace nilas::http {

/// Yields a stream piece by piece, then an empty piece. A piece is valid until the next call.
using Source = std::function<std::string_view()>;

/// The whole stream. Throws `too_large` as soon as it is over `limit_bytes`.
std::string read_all(const Source& source, std::size_t limit_bytes);

struct Request : RequestHead {
  /// The first call answers `Expect: 100-continue`. Throws `incomplete_body` or `timed_out` when the client stops
  /// early.
  Source body;
  /// Nothing for a chunked body.
  std::optional<std::int64_t> content_length;
  bool tls = false;
  std::string peer;

  /// The whole body; one that is declared over the limit is refused unread. `admit` sees the size of each piece.
  [[nodiscard]] std::string read_body(
      std::size_t limit_bytes, const std::function<void(std::size_t)>& admit = [](std::size_t) {}) const;
};

struct Response {
  int status = 200;
  Headers headers;
  /// The body is these pieces, which a cache may share, and then the stream. A stream that throws cuts the connection.
  std::vector<std::shared_ptr<const std::string>> pieces;
  Source stream;
  /// The size of a body with a stream, or of the one that a reply to HEAD describes. Without it a stream is chunked.
  std::optional<std::int64_t> length;

  void append(std::string text) { pieces.push_back(std::make_shared<const std::string>(std::move(text))); }
  void set(std::string_view name, std::string_view value) { headers.emplace_back(name, value); }
};

Response text_response(int status, std::string_view content_type, std::string body);

/// The status that an error has unless a protocol says otherwise.
int status_of(ErrorKind kind);

/// Called on the connection's own thread, so it may block.
using Handler = std::function<Response(Request&)>;

}  // namespace nilas::http
