#pragma once

#include <span>

#include "api/exchange.h"
#include "base/json.h"
#include "http/route_pattern.h"

/// What the protocols with small bodies share: routing, authentication, idempotency and auditing.
namespace nilas::api {

/// A body's share of `limits::held_body_bytes`, for as long as this lives.
class HeldBody {
 public:
  HeldBody() = default;
  HeldBody(const HeldBody&) = delete;
  HeldBody& operator=(const HeldBody&) = delete;
  ~HeldBody();

  /// Throws `too_large` or `overloaded`.
  std::string read(const http::Request& request);

 private:
  std::size_t bytes_ = 0;
};

struct Call : Exchange {
  http::Captures captures;
  /// For the catalog's functions that change something.
  access::Origin origin;

  /// The segment that stood for `{name}` in the route, decoded as Iceberg's clients encode it.
  [[nodiscard]] std::string capture(std::string_view name) const;
  /// A query parameter; a blank one counts as absent.
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view name) const;
  /// A query parameter that is true or false, in any case; false when absent.
  [[nodiscard]] bool flag(std::string_view name) const;
  /// A query parameter that is a whole number from 1 up.
  [[nodiscard]] std::optional<std::int64_t> count(std::string_view name) const;

  const std::string& body();
  /// The body as JSON; an empty one is an empty object.
  const json::value& json();
  JsonFields fields() { return {json(), "the request"}; }

  HeldBody held_body;
  std::optional<std::string> read_body;
  std::optional<json::value> parsed_body;
};

struct Route {
  std::string_view method;
  std::string_view path;
  /// The operation's name, in the audit log too.
  std::string_view action;
  /// Runs once the caller is authenticated, and must authorize it.
  http::Response (*handle)(Call&);
  /// Set when the route takes an Idempotency-Key: answers a repeat from what the first request recorded.
  http::Response (*replay)(Call&, std::string_view result) = nullptr;
};

struct Protocol {
  /// Empty when the handlers authenticate, or when nothing needs to.
  std::vector<std::string_view> signing_names;
  std::vector<Route> routes;
  http::Response (*render_error)(const Call&, const Error&);
  /// Proves the caller in place of `access::authenticate_call`, for a protocol that has other ways too.
  access::Caller (*authenticate)(Call&) = nullptr;
};

/// Serves one protocol.
class Dispatcher {
 public:
  explicit Dispatcher(Protocol protocol);
  /// `segments` are those of the request's path that the routes describe.
  [[nodiscard]] http::Response serve(Exchange exchange, std::span<const std::string_view> segments) const;
  [[nodiscard]] const Protocol& protocol() const { return protocol_; }

 private:
  [[nodiscard]] http::Response route(Call& call, std::span<const std::string_view> segments) const;

  Protocol protocol_;
  std::vector<http::RoutePattern> patterns_;
};

http::Response json_response(const json::value& body, int status = 200);
http::Response no_content();

}  // namespace nilas::api
