#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace nilas::http {

/// A listening TCP socket.
class Listener {
 public:
  /// `address` is HOST:PORT, [IPV6]:PORT or a port alone, on loopback; port 0 picks a free one.
  /// Throws, saying what to do with `flag`, when it is malformed or taken.
  explicit Listener(std::string_view address, std::string_view flag = "--listen");

  /// HOST:PORT as bound, with loopback in place of "every interface": where a client on this machine connects.
  [[nodiscard]] const std::string& local_address() const { return local_address_; }
  [[nodiscard]] bool is_loopback() const { return is_loopback_; }

  struct Accepted {
    /// None when the call failed or was interrupted.
    Descriptor socket;
    std::string peer;
  };
  [[nodiscard]] Accepted accept() const;
  /// Ends every `accept`, now and later.
  void interrupt() const;

 private:
  Descriptor socket_;
  std::string local_address_;
  bool is_loopback_ = false;
};

}  // namespace nilas::http
