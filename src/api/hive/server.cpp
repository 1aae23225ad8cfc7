#include "api/hive/server.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "api/hive/metastore.h"
#include "http/socket.h"

namespace nilas::api::hive {
namespace {

using apache::thrift::transport::TVirtualTransport;

/// Clients keep a pool of connections, and fail a call or two when one has been closed.
constexpr std::int64_t idle_connection_seconds = 86'400;

/// Holds each call to the limits on size and time.
class Transport final : public TVirtualTransport<Transport> {
 public:
  explicit Transport(int fd) : socket_(fd) {}

  /// False when the client has gone.
  bool await_call() {
    if (unread_.empty() && !fill(http::after_seconds(idle_connection_seconds))) return false;
    deadline_ = http::after_seconds(limits::header_seconds);
    call_bytes_ = 0;
    return true;
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): so TVirtualTransport is used.
  std::uint32_t read(std::uint8_t* into, std::uint32_t most) {
    if (unread_.empty() && !fill(deadline_)) return 0;
    const std::size_t count = unread_.copy(reinterpret_cast<char*>(into), most);
    unread_.remove_prefix(count);
    call_bytes_ += count;
    if (call_bytes_ > limits::hive_message_bytes)
      fail(ErrorKind::too_large, "A call can have {} bytes at most", limits::hive_message_bytes);
    return static_cast<std::uint32_t>(count);
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void write(const std::uint8_t* bytes, std::uint32_t count) {
    reply_.append(reinterpret_cast<const char*>(bytes), count);
  }

  void flush() override {
    const std::string reply = std::exchange(reply_, {});
    socket_.write(std::array<std::string_view, 1>{reply});
  }

 private:
  bool fill(http::Deadline deadline) {
    unread_ = {buffer_.data(), socket_.read(buffer_, deadline)};
    return !unread_.empty();
  }

  http::Socket socket_;
  std::array<char, 8 * limits::kib> buffer_{};
  std::string_view unread_;
  std::size_t call_bytes_ = 0;
  http::Deadline deadline_;
  std::string reply_;
};

void converse(Services& services, http::Connections::Connection& connection) {
  const auto transport = std::make_shared<Transport>(connection.accepted.socket.get());
  // Strict, so that no web page can make a browser send something that passes for a call.
  const auto protocol = std::make_shared<apache::thrift::protocol::TBinaryProtocol>(
      transport, limits::hive_message_bytes, limits::hive_list_items, true, true);
  wire::MetastoreProcessor processor(make_metastore(services, connection.accepted.peer));
  for (bool open = true; open && !connection.stopping && transport->await_call();) {
    connection.in_request = true;
    open = processor.process(protocol, protocol, nullptr);
    connection.in_request = false;
  }
}

}  // namespace

Server::Server(const http::Listener& listener, Services& services)
    : connections_(
          listener, limits::hive_connections,
          [&services](http::Connections::Connection& connection) { converse(services, connection); }, [](int) {}) {}

}  // namespace nilas::api::hive
