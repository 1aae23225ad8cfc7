#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string_view>

struct ssl_st;
struct ssl_ctx_st;

namespace nilas::http {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline after_seconds(std::int64_t seconds) {
  return std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
}

/// Blocking reads and writes on a connected socket that another object owns. A passed deadline throws `timed_out`.
class Socket {
 public:
  explicit Socket(int fd);

  /// Shakes hands. Returns false, having read nothing, when the client does not speak TLS.
  bool start_tls(ssl_ctx_st* context, Deadline deadline);
  [[nodiscard]] bool tls() const { return tls_ != nullptr; }

  /// Returns 0 once the peer has closed or reset the connection.
  std::size_t read(std::span<char> into, Deadline deadline);
  /// Throws `incomplete_body` when the peer is gone.
  void write(std::span<const std::string_view> pieces);
  /// Tells the peer that nothing more comes.
  void finish_writing();

 private:
  std::size_t receive(std::span<char> into, int flags, Deadline deadline) const;
  void write_tls(std::string_view bytes);
  /// Repeats an OpenSSL call while it only waits for the peer. False when it failed.
  template <typename Call>
  bool complete(const Call& call, Deadline deadline);

  int fd_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
};

}  // namespace nilas::http
