#pragma once

#include <memory>

#include "http/message.h"
#include "http/socket.h"

namespace nilas::http {

/// Reads one connection's requests in turn. Input that is malformed or over a limit throws.
class RequestReader {
 public:
  explicit RequestReader(Socket& socket);
  RequestReader(const RequestReader&) = delete;
  RequestReader& operator=(const RequestReader&) = delete;
  ~RequestReader();

  /// Waits for a request to begin. False when the client has closed the connection.
  bool wait();
  /// The request's body can be read until the next `wait`.
  Request read();
  /// Skips what is left of a small body. False when the connection cannot take another request.
  bool finish();
  /// Reads and drops what the client still sends, for a short while, so that a reset does not cost it the reply.
  void linger();

 private:
  class Parser;

  std::string_view next_body_piece();
  void advance(Deadline deadline);
  bool fill(Deadline deadline);
  void resize(std::size_t capacity);

  Socket& socket_;
  std::unique_ptr<Parser> parser_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool owes_continue_ = false;
  bool broken_ = false;
};

}  // namespace nilas::http
