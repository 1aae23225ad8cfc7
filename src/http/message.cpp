#include "http/message.h"

#include <utility>

namespace nilas::http {
namespace {

[[noreturn]] void too_large(std::size_t limit_bytes) {
  fail(ErrorKind::too_large, "The request's body is over the limit of {} bytes", limit_bytes);
}

}  // namespace

std::string read_all(const Source& source, std::size_t limit_bytes) {
  std::string text;
  for (std::string_view piece = source(); !piece.empty(); piece = source()) {
    if (text.size() + piece.size() > limit_bytes) too_large(limit_bytes);
    text += piece;
  }
  return text;
}

std::string Request::read_body(std::size_t limit_bytes, const std::function<void(std::size_t)>& admit) const {
  if (std::cmp_greater(content_length.value_or(0), limit_bytes)) too_large(limit_bytes);
  const auto admitted = [&] {
    const std::string_view piece = body();
    admit(piece.size());
    return piece;
  };
  return read_all(admitted, limit_bytes);
}

Response text_response(int status, std::string_view content_type, std::string body) {
  Response response{.status = status};
  response.set("Content-Type", content_type);
  response.append(std::move(body));
  return response;
}

int status_of(ErrorKind kind) {
  using enum ErrorKind;
  switch (kind) {
    case invalid:
    case bad_digest:
    case incomplete_body:
    case timed_out:
    case bad_part:
    case bad_part_order:
    case part_too_small: return 400;
    case unauthenticated:
    case unknown_key:
    case bad_signature:
    case clock_skew:
    case expired_token: return 401;
    case forbidden: return 403;
    case no_such_route:
    case not_found:
    case no_such_bucket:
    case no_such_namespace:
    case no_such_table:
    case no_such_view:
    case no_such_object:
    case no_such_upload:
    case no_such_plan:
    case no_such_plan_task: return 404;
    case unsupported:
    case method_not_allowed: return 405;
    case already_exists:
    case not_empty:
    case commit_failed: return 409;
    case precondition_failed: return 412;
    case too_large: return 413;
    case bad_range: return 416;
    case state_unknown:
    case corrupt:
    case internal: return 500;
    case overloaded: return 503;
    case disk_full: return 507;
  }
  std::unreachable();
}

}  // namespace nilas::http
