#pragma once

#include "api/call.h"

namespace nilas::api {

struct NamedProtocol {
  std::string_view name;
  Protocol protocol;
};

/// Every protocol that a `Dispatcher` serves. The front door has no others.
std::vector<NamedProtocol> dispatched_protocols();

struct ListedRoute {
  std::string_view protocol;
  std::string_view method;
  std::string path;
  std::string_view action;
};

/// Every operation that a request can reach, the data plane's too, from the tables that route them.
std::vector<ListedRoute> all_routes();

}  // namespace nilas::api
