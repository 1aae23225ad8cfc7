#include "api/call.h"

#include <algorithm>
#include <atomic>

#include "access/authenticate.h"
#include "api/idempotency.h"
#include "base/text.h"
#include "catalog/space.h"

namespace nilas::api {
namespace {

constexpr std::size_t small_body_bytes = 64 * limits::kib;

std::atomic<std::size_t> all_held_bytes = 0;

}  // namespace

HeldBody::~HeldBody() {
  if (bytes_ > 0) all_held_bytes -= bytes_;
}

std::string HeldBody::read(const http::Request& request) {
  std::size_t received = 0;
  // Bytes count as they come, so a client that only promises them takes nothing from the others.
  return request.read_body(limits::json_body_bytes, [&](std::size_t more) {
    received += more;
    if (received <= small_body_bytes) return;
    bytes_ += more;
    if (all_held_bytes.fetch_add(more) + more <= limits::held_body_bytes) return;
    fail(ErrorKind::overloaded, "The server holds {} bytes of requests already; try again shortly",
         limits::held_body_bytes);
  });
}

std::string Call::capture(std::string_view name) const {
  const auto found = std::ranges::find(captures, name, &http::Captures::value_type::first);
  invariant(found != captures.end());
  return form_decode(found->second);
}

std::optional<std::string_view> Call::parameter(std::string_view name) const {
  const std::optional<std::string_view> value = request.parameter(name);
  return value == "" ? std::nullopt : value;
}

bool Call::flag(std::string_view name) const {
  const std::string value = to_lower(parameter(name).value_or("false"));
  if (value != "true" && value != "false") refuse("The parameter {} must be true or false, not '{}'", name, value);
  return value == "true";
}

std::optional<std::int64_t> Call::count(std::string_view name) const {
  return parameter(name).transform([&](std::string_view text) {
    const std::int64_t value = parse_integer(text).value_or(0);
    if (value < 1) refuse("The parameter {} must be a whole number from 1 up, not '{}'", name, text);
    return value;
  });
}

const std::string& Call::body() {
  if (!read_body) read_body = held_body.read(request);
  return *read_body;
}

const json::value& Call::json() {
  if (!parsed_body) parsed_body = body().empty() ? json::object() : parse_json(body(), "The request's body");
  return *parsed_body;
}

Dispatcher::Dispatcher(Protocol protocol) : protocol_(std::move(protocol)) {
  for (const Route& each : protocol_.routes) patterns_.emplace_back(each.path);
}

http::Response Dispatcher::serve(Exchange exchange, std::span<const std::string_view> segments) const {
  Call call{std::move(exchange)};
  try {
    return call.finish(route(call, segments));
  } catch (const std::exception&) {
    return call.finish(protocol_.render_error(call, call.failure()));
  }
}

http::Response Dispatcher::route(Call& call, std::span<const std::string_view> segments) const {
  const Route* found = nullptr;
  bool path_is_served = false;
  for (std::size_t i = 0; i < patterns_.size() && found == nullptr; ++i) {
    std::optional<http::Captures> captures = patterns_[i].match(segments);
    path_is_served = path_is_served || captures;
    if (!captures || protocol_.routes[i].method != call.request.method) continue;
    found = &protocol_.routes[i];
    call.captures = std::move(*captures);
    call.action = found->action;
  }
  if (protocol_.authenticate != nullptr) {
    call.caller = protocol_.authenticate(call);
  } else if (!protocol_.signing_names.empty()) {
    call.caller = access::authenticate_call(call.services.directory, call.request, protocol_.signing_names,
                                            [&] { return std::string_view(call.body()); });
  }
  if (found == nullptr) {
    fail(path_is_served ? ErrorKind::method_not_allowed : ErrorKind::no_such_route, "Nilas does not serve {} {}",
         call.request.method, call.request.path);
  }
  if (found->method == "DELETE") catalog::make_room(call.catalog);
  call.origin = call.audited();
  return found->replay != nullptr ? handle_once(call, protocol_, *found) : found->handle(call);
}

http::Response json_response(const json::value& body, int status) {
  return http::text_response(status, "application/json", to_text(body));
}

http::Response no_content() {
  return {.status = 204};
}

}  // namespace nilas::api
