#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "http/listener.h"

namespace nilas::http {

/// Gives each connection to a listener a thread of its own, from construction to destruction.
class Connections {
 public:
  struct Connection {
    Listener::Accepted accepted;
    const std::atomic<bool>& stopping;
    /// While it is not set, the end of the server interrupts a read.
    std::atomic<bool> in_request = false;
    std::jthread thread;
  };

  /// `turn_away` gets the socket of each connection past `most`. The listener must outlive this.
  Connections(const Listener& listener, std::size_t most, std::function<void(Connection&)> converse,
              std::function<void(int)> turn_away);
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;
  /// Takes no more requests, and waits for those under way; a transfer gets `limits::drain_seconds` to finish.
  ~Connections();

 private:
  void accept_connections();
  void start(Listener::Accepted accepted);

  const Listener& listener_;
  std::size_t most_;
  std::function<void(Connection&)> converse_;
  std::function<void(int)> turn_away_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable connection_ended_;
  std::list<Connection> connections_;
  /// The connection that ended last. A thread cannot join itself, so the next one to end does.
  std::list<Connection> ended_;
  std::jthread acceptor_;
};

}  // namespace nilas::http
