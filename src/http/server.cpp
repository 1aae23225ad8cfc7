#include "http/server.h"

#include <algorithm>

#include <sys/resource.h>
#include <sys/socket.h>

#include "base/limits.h"
#include "base/log.h"
#include "http/request_reader.h"
#include "http/response_writer.h"

namespace nilas::http {
namespace {

constexpr std::chrono::milliseconds pause_after_failed_accept{10};

/// For a request that cannot reach the handler, and so has no protocol.
void send_refusal(Socket& socket, const Error& error) {
  Response response = text_response(status_of(error.kind()), "text/plain", std::string(error.what()) + '\n');
  if (error.kind() == ErrorKind::overloaded) response.set("Retry-After", "1");
  write_response(socket, response, {});
}

/// A connection may need a file or two besides its socket, and a write must never fail for want of one.
std::size_t most_connections() {
  constexpr rlim_t other_files = 256;
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  return std::clamp<std::size_t>((std::max(files.rlim_cur, other_files) - other_files) / 3, 16, limits::connections);
}

void turn_away(int fd) {
  try {
    Socket socket(fd);
    send_refusal(socket, Error(ErrorKind::overloaded, "The server has too many connections; try again shortly"));
  } catch (const Error& error) {
    log::at(log::Level::debug, "{}", error.what());
  }
}

std::optional<Request> read_or_refuse(RequestReader& reader, Socket& socket) {
  try {
    return reader.read();
  } catch (const Error& error) {
    send_refusal(socket, error);
    return std::nullopt;
  }
}

}  // namespace

Server::Server(const Listener& listener, TlsIdentity* tls, Handler handler)
    : listener_(listener), tls_(tls), handler_(std::move(handler)), acceptor_([this] { accept_connections(); }) {}

Server::~Server() {
  stopping_ = true;
  listener_.interrupt();
  acceptor_.join();

  std::unique_lock lock(mutex_);
  for (const Connection& connection : connections_) {
    if (!connection.in_request) ::shutdown(connection.accepted.socket.get(), SHUT_RD);
  }
  const auto all_ended = [&] { return connections_.empty(); };
  connection_ended_.wait_until(lock, after_seconds(limits::drain_seconds), all_ended);
  for (const Connection& connection : connections_) ::shutdown(connection.accepted.socket.get(), SHUT_RDWR);
  connection_ended_.wait(lock, all_ended);
}

void Server::accept_connections() {
  while (!stopping_) {
    Listener::Accepted accepted = listener_.accept();
    if (accepted.socket) {
      start(std::move(accepted));
    } else if (!stopping_) {
      std::this_thread::sleep_for(pause_after_failed_accept);
    }
  }
}

void Server::start(Listener::Accepted accepted) {
  const std::scoped_lock lock(mutex_);
  if (static const std::size_t most = most_connections(); connections_.size() >= most) {
    turn_away(accepted.socket.get());
    return;
  }
  const auto connection = connections_.emplace(connections_.end(), std::move(accepted));
  const auto run = [this, connection] {
    try {
      converse(*connection);
    } catch (const std::exception& error) {
      log::at(log::Level::debug, "The connection from {} ended: {}", connection->accepted.peer, error.what());
    }
    std::list<Connection> joined;
    const std::scoped_lock ending(mutex_);
    connection->accepted.socket = Descriptor();
    joined.swap(ended_);
    ended_.splice(ended_.end(), connections_, connection);
    connection_ended_.notify_all();
  };
  try {
    connection->thread = std::jthread(run);
  } catch (const std::system_error& error) {
    log::at(log::Level::warning, "Cannot start a thread for a connection: {}", error.what());
    turn_away(connection->accepted.socket.get());
    connections_.erase(connection);
  }
}

void Server::converse(Connection& connection) {
  Socket socket(connection.accepted.socket.get());
  RequestReader reader(socket);
  if (tls_ != nullptr && !socket.start_tls(tls_->context().get(), after_seconds(limits::header_seconds))) {
    send_refusal(socket, Error(ErrorKind::invalid, "This port speaks TLS: use https:// in the address"));
    reader.linger();
    return;
  }
  for (bool keep_alive = true; keep_alive;) {
    if (!reader.wait()) return;
    connection.in_request = true;
    std::optional<Request> request = read_or_refuse(reader, socket);
    keep_alive = false;
    if (request) {
      request->peer = connection.accepted.peer;
      const Response response = handler_(*request);
      keep_alive = reader.finish() && !stopping_;
      write_response(socket, response, {.head_only = request->method == "HEAD", .keep_alive = keep_alive});
    }
    connection.in_request = false;
    if (stopping_) return;
  }
  reader.linger();
}

}  // namespace nilas::http
