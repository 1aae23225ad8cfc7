#pragma once

#include "http/connections.h"
#include "http/message.h"
#include "http/tls.h"

namespace nilas::http {

/// Serves HTTP/1.1, each connection on a thread of its own, from construction to destruction.
class Server {
 public:
  /// `tls` may be null. It and the listener must outlive the server.
  Server(const Listener& listener, TlsIdentity* tls, Handler handler);

 private:
  Connections connections_;
};

}  // namespace nilas::http
