#include "api/front_door.h"

#include <fmt/format.h>

#include "api/route_list.h"
#include "api/s3/protocol.h"
#include "api/sts/protocol.h"
#include "base/ids.h"
#include "base/log.h"

namespace nilas::api {

FrontDoor::FrontDoor(Services& services)
    : services_(services), id_prefix_(to_hex(random_bytes(4))) {
  for (auto& [name, protocol] : dispatched_protocols()) dispatchers_.emplace(name, std::move(protocol));
}

http::Response FrontDoor::serve(http::Request& request) {
  const std::string id = fmt::format("{}{:08x}", id_prefix_, ++request_count_);
  http::Response response =
      dispatch({.services = services_, .catalog = services_.catalog, .request = request, .id = id});
  response.set("x-amz-request-id", id);
  log::at(log::Level::debug, "Request {} from {}: {} {} {}", id, request.peer, request.method, request.path,
          response.status);
  return response;
}

http::Response FrontDoor::dispatch(Exchange exchange) const {
  const std::vector<std::string_view> all = http::path_segments(exchange.request.path);
  std::span<const std::string_view> segments = all;
  const std::string_view first = segments.empty() ? "" : segments.front();
  if (first == "healthz") return http::text_response(200, "text/plain", "ok\n");
  if (first == "iceberg" || first == "v1") {
    if (first == "iceberg") segments = segments.subspan(1);
    const bool is_oauth = segments.size() > 1 && segments[1] == "oauth";
    return dispatchers_.at(is_oauth ? "oauth" : "iceberg").serve(std::move(exchange), segments);
  }
  if (first == "nilas") return dispatchers_.at("nilas").serve(std::move(exchange), segments);
  if (sts::is_addressed(exchange.request)) return dispatchers_.at("sts").serve(std::move(exchange), segments);
  return s3::serve(std::move(exchange));
}

}  // namespace nilas::api
