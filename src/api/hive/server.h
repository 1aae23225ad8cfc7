#pragma once

#include "api/exchange.h"
#include "http/connections.h"

namespace nilas::api::hive {

/// Serves the Hive Metastore's protocol, as `services.settings.hive` says, from construction to destruction.
class Server {
 public:
  Server(const http::Listener& listener, Services& services);

 private:
  http::Connections connections_;
};

}  // namespace nilas::api::hive
