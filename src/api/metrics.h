#pragma once

#include <memory>

#include "api/call.h"

namespace nilas::api {

/// What the server counts, for Prometheus. No metric names a table or a user. Thread-safe.
class Metrics {
 public:
  Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  /// For a request whose reply is ready to be sent.
  void count_request(const Exchange& exchange, int status);
  void count_damaged_read();
  /// With the state of the disk, the process and the catalog as it is now.
  std::string text(catalog::Catalog& catalog);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// GET /metrics, for any user. It takes a key as a name and password too, which is what Prometheus can send.
Protocol metrics_protocol();

}  // namespace nilas::api
