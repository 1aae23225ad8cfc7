#include "http/connections.h"

#include <sys/socket.h>

#include "base/limits.h"
#include "base/log.h"
#include "http/socket.h"

namespace nilas::http {
namespace {

constexpr std::chrono::milliseconds pause_after_failed_accept{10};

}  // namespace

Connections::Connections(const Listener& listener, std::size_t most, std::function<void(Connection&)> converse,
                         std::function<void(int)> turn_away)
    : listener_(listener),
      most_(most),
      converse_(std::move(converse)),
      turn_away_(std::move(turn_away)),
      acceptor_([this] { accept_connections(); }) {}

Connections::~Connections() {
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

void Connections::accept_connections() {
  while (!stopping_) {
    Listener::Accepted accepted = listener_.accept();
    if (accepted.socket) {
      start(std::move(accepted));
    } else if (!stopping_) {
      std::this_thread::sleep_for(pause_after_failed_accept);
    }
  }
}

void Connections::start(Listener::Accepted accepted) {
  const std::scoped_lock lock(mutex_);
  if (connections_.size() >= most_) {
    turn_away_(accepted.socket.get());
    return;
  }
  const auto connection = connections_.emplace(connections_.end(), std::move(accepted), stopping_);
  const auto run = [this, connection] {
    try {
      converse_(*connection);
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
    turn_away_(connection->accepted.socket.get());
    connections_.erase(connection);
  }
}

}  // namespace nilas::http
