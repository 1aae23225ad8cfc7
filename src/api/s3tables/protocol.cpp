#include "api/s3tables/protocol.h"

#include <array>

#include <fmt/format.h>

#include "access/authenticate.h"
#include "access/oss4.h"
#include "api/s3tables/resources.h"

namespace nilas::api::s3tables {
namespace {

constexpr auto signing_names = std::to_array<std::string_view>({"s3tables", "osstables"});

access::Caller authenticate(Call& call) {
  const auto body = [&] { return std::string_view(call.body()); };
  if (const std::optional<access::Sigv4> claim = access::parse_oss4(call.request)) {
    const std::optional<Arn> arn = named_arn(call);
    return access::authenticate_oss4(call.services.directory, call.request, *claim,
                                     arn ? arn->head + "bucket/" + arn->bucket : "", body);
  }
  return access::authenticate_call(call.services.directory, call.request, signing_names, body);
}

std::pair<int, std::string_view> status_and_type(ErrorKind kind) {
  // The service calls a bucket or namespace that is not empty a bad request.
  const int status = kind == ErrorKind::not_empty ? 400 : http::status_of(kind);
  switch (status) {
    case 401: return {403, "AccessDeniedException"};
    case 403: return {403, "ForbiddenException"};
    case 404: return {404, "NotFoundException"};
    case 405: return {405, "MethodNotAllowedException"};
    case 409: return {409, "ConflictException"};
    case 503: return {429, "TooManyRequestsException"};
    default: return {status, status < 500 ? "BadRequestException" : "InternalServerErrorException"};
  }
}

http::Response render_error(const Call& call, const Error& error) {
  const auto [status, type] = status_and_type(error.kind());
  const std::string message = call.with_request_id(error);
  http::Response response = json_response({{"message", message}}, status);
  response.set("x-amzn-ErrorType", type);
  response.set("x-oss-error-type", type);
  response.set("x-oss-request-id", call.id);
  return response;
}

}  // namespace

Protocol protocol() {
  // The absent ones come first: /tables/channel is not the list of a bucket's tables.
  std::vector<Route> routes = absent_routes();
  for (const auto& group : {bucket_routes(), table_routes(), tag_routes(), maintenance_routes()}) {
    routes.append_range(group);
  }
  return {.routes = std::move(routes), .render_error = render_error, .authenticate = authenticate};
}

}  // namespace nilas::api::s3tables
