#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "http/listener.h"
#include "http/message.h"
#include "http/tls.h"

namespace nilas::http {

/// Serves HTTP/1.1, each connection on a thread of its own, from construction to destruction.
class Server {
 public:
  /// `tls` may be null. It and the listener must outlive the server.
  Server(const Listener& listener, TlsIdentity* tls, Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  /// Takes no more requests, and waits for those under way; a transfer gets `limits::drain_seconds` to finish.
  ~Server();

 private:
  struct Connection {
    Listener::Accepted accepted;
    std::atomic<bool> in_request = false;
    std::jthread thread;
  };

  void accept_connections();
  void start(Listener::Accepted accepted);
  void converse(Connection& connection);

  const Listener& listener_;
  TlsIdentity* tls_;
  Handler handler_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable connection_ended_;
  std::list<Connection> connections_;
  /// The connection that ended last. A thread cannot join itself, so the next one to end does.
  std::list<Connection> ended_;
  std::jthread acceptor_;
};

}  // namespace nilas::http
