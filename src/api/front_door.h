#pragma once

#include <atomic>
#include <map>
#include <set>

#include "api/call.h"

namespace nilas::api {

/// Hands each request on the one port to its protocol.
class FrontDoor {
 public:
  explicit FrontDoor(Services& services);
  http::Response serve(http::Request& request);

 private:
  [[nodiscard]] http::Response dispatch(Exchange exchange) const;

  Services& services_;
  /// By their names in route_list.cpp.
  std::map<std::string_view, Dispatcher> dispatchers_;
  /// The first segments of the routes of the S3 Tables API.
  std::set<std::string_view> s3tables_segments_;
  std::string id_prefix_;
  std::atomic<std::uint64_t> request_count_ = 0;
};

}  // namespace nilas::api
