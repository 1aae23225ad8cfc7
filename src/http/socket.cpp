#include "http/socket.h"

#include <cerrno>
#include <string>
#include <vector>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "base/error.h"
#include "base/limits.h"

namespace nilas::http {
namespace {

/// How often a blocked call wakes to look at its deadline.
constexpr timeval tick{.tv_sec = 2, .tv_usec = 0};
constexpr char tls_handshake_byte = 0x16;
constexpr std::size_t tls_record_bytes = 16 * limits::kib;

void check(Deadline deadline) {
  if (std::chrono::steady_clock::now() >= deadline)
    fail(ErrorKind::timed_out, "The client was silent or slow for too long");
}

bool should_retry() {
  return errno == EAGAIN || errno == EINTR;
}

[[noreturn]] void peer_gone() {
  fail(ErrorKind::incomplete_body, "The client closed the connection");
}

}  // namespace

Socket::Socket(int fd) : fd_(fd), tls_(nullptr, SSL_free) {
  const int on = 1;
  ::setsockopt(fd_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  ::setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick);
  ::setsockopt(fd_, SOL_SOCKET, SO_SNDTIMEO, &tick, sizeof tick);
}

template <typename Call>
bool Socket::complete(const Call& call, Deadline deadline) {
  while (true) {
    ERR_clear_error();
    const int result = call();
    if (result > 0) return true;
    const int reason = SSL_get_error(tls_.get(), result);
    if (reason != SSL_ERROR_WANT_READ && reason != SSL_ERROR_WANT_WRITE) return false;
    check(deadline);
  }
}

bool Socket::start_tls(SSL_CTX* context, Deadline deadline) {
  char first = 0;
  if (receive({&first, 1}, MSG_PEEK, deadline) == 0) peer_gone();
  if (first != tls_handshake_byte) return false;
  tls_.reset(SSL_new(context));
  if (!tls_ || SSL_set_fd(tls_.get(), fd_) != 1 || !complete([&] { return SSL_accept(tls_.get()); }, deadline)) {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    refuse("The TLS handshake failed: {}", reason != nullptr ? reason : "the client left");
  }
  return true;
}

std::size_t Socket::read(std::span<char> into, Deadline deadline) {
  check(deadline);
  if (!tls_) return receive(into, 0, deadline);
  std::size_t count = 0;
  return complete([&] { return SSL_read_ex(tls_.get(), into.data(), into.size(), &count); }, deadline) ? count : 0;
}

std::size_t Socket::receive(std::span<char> into, int flags, Deadline deadline) const {
  while (true) {
    const ssize_t count = ::recv(fd_, into.data(), into.size(), flags);
    if (count >= 0) return count;
    if (!should_retry()) return 0;
    check(deadline);
  }
}

void Socket::write(std::span<const std::string_view> pieces) {
  if (tls_) {
    std::string record;  // Small pieces share one.
    for (std::string_view piece : pieces) {
      const std::size_t taken = std::min(piece.size(), tls_record_bytes - record.size());
      record += piece.substr(0, taken);
      if (taken == piece.size()) continue;
      write_tls(record);
      write_tls(piece.substr(taken));
      record.clear();
    }
    write_tls(record);
    return;
  }
  std::vector<iovec> vectors;
  vectors.reserve(pieces.size());
  for (const std::string_view piece : pieces) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  Deadline deadline = after_seconds(limits::idle_seconds);
  for (std::span<iovec> left = vectors; !left.empty();) {
    const msghdr message{.msg_iov = left.data(), .msg_iovlen = std::min<std::size_t>(left.size(), IOV_MAX)};
    const ssize_t result = ::sendmsg(fd_, &message, MSG_NOSIGNAL);
    if (result < 0) {
      if (!should_retry()) peer_gone();
      check(deadline);
      continue;
    }
    auto sent = static_cast<std::size_t>(result);
    for (; !left.empty() && sent >= left.front().iov_len; left = left.subspan(1)) sent -= left.front().iov_len;
    if (left.empty()) break;
    left.front() = {static_cast<char*>(left.front().iov_base) + sent, left.front().iov_len - sent};
    deadline = after_seconds(limits::idle_seconds);
  }
}

void Socket::write_tls(std::string_view bytes) {
  std::size_t count = 0;
  const auto call = [&] { return SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count); };
  if (!bytes.empty() && !complete(call, after_seconds(limits::idle_seconds))) peer_gone();
}

void Socket::finish_writing() {
  if (tls_) SSL_shutdown(tls_.get());
  ::shutdown(fd_, SHUT_WR);
}

}  // namespace nilas::http
