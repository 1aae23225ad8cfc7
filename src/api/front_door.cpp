#include "api/front_door.h"

#include <fmt/format.h>

#include "access/sigv4.h"
#include "api/console.h"
#include "api/route_list.h"
#include "api/s3/protocol.h"
#include "api/sts/protocol.h"
#include "base/ids.h"
#include "base/log.h"
#include "catalog/names.h"

namespace nilas::api {
namespace {

/// Whether a request whose path starts like another protocol's is for an object all the same: it is signed for S3, and
/// the host names the bucket or the segment can.
bool is_for_object(const Exchange& exchange, std::string_view first) {
  try {
    const std::optional<access::Sigv4> claim = access::parse_sigv4(exchange.request);
    return claim && claim->service == "s3" && (!catalog::is_reserved_segment(first) || s3::bucket_in_host(exchange));
  } catch (const Error&) {
    // The other protocol meets the same fault, and reports it.
    return false;
  }
}

}  // namespace

FrontDoor::FrontDoor(Services& services) : services_(services), id_prefix_(to_hex(random_bytes(4))) {
  for (auto& [name, protocol] : dispatched_protocols()) dispatchers_.emplace(name, std::move(protocol));
  for (const Route& route : dispatchers_.at("s3tables").protocol().routes) {
    s3tables_segments_.insert(http::path_segments(route.path).front());
  }
}

http::Response FrontDoor::serve(http::Request& request) {
  const std::string id = fmt::format("{}{:08x}", id_prefix_, ++request_count_);
  log::set_request(id);
  http::Response response =
      dispatch({.services = services_, .catalog = services_.catalog, .request = request, .id = id});
  response.set("x-amz-request-id", id);
  log::at(log::Level::debug, "{} {} from {}: {}", request.method, request.path, request.peer, response.status);
  return response;
}

http::Response FrontDoor::dispatch(Exchange exchange) const {
  const std::vector<std::string_view> all = http::path_segments(exchange.request.path);
  std::span<const std::string_view> segments = all;
  const std::string_view first = segments.empty() ? "" : segments.front();
  const bool is_control_plane = s3tables_segments_.contains(first);
  if ((is_control_plane || catalog::is_reserved_segment(first)) && is_for_object(exchange, first)) {
    return s3::serve(std::move(exchange));
  }
  if (is_control_plane) return dispatchers_.at("s3tables").serve(std::move(exchange), segments);
  if (first == "healthz") return http::text_response(200, "text/plain", "ok\n");
  if (first == "iceberg" || first == "v1") {
    if (first == "iceberg") segments = segments.subspan(1);
    const bool is_oauth = segments.size() > 1 && segments[1] == "oauth";
    return dispatchers_.at(is_oauth ? "oauth" : "iceberg").serve(std::move(exchange), segments);
  }
  if (exchange.request.path == "/nilas/v1/sign-in")
    return dispatchers_.at("sign-in").serve(std::move(exchange), segments);
  if (std::optional<http::Response> page = console_file(exchange.request)) return std::move(*page);
  if (first == "nilas" || first == "metrics") return dispatchers_.at(first).serve(std::move(exchange), segments);
  if (sts::is_addressed(exchange.request)) return dispatchers_.at("sts").serve(std::move(exchange), segments);
  return s3::serve(std::move(exchange));
}

}  // namespace nilas::api
