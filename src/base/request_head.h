#pragma once

#include "base/encoding.h"

namespace nilas {

/// HTTP headers in the order sent. A request's names are in lower case; `find_parameter` looks one up.
using Headers = Parameters;

/// What a request says before its body: all that a signature covers.
struct RequestHead {
  std::string method;
  /// As sent, escapes included.
  std::string path;
  Parameters query;
  Headers headers;

  [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
    return find_parameter(headers, name);
  }
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const {
    return find_parameter(query, name);
  }
};

}  // namespace nilas
