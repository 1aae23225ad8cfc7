#pragma once

#include "base/encoding.h"
#include "base/json.h"
#include "cli/connection.h"
#include "remote/s3_client.h"

namespace nilas::cli {

/// Signed JSON calls to the catalog, the S3 Tables API and /nilas/v1, over one connection.
class Client {
 public:
  /// For a command that has the `client_options`.
  explicit Client(const Arguments& arguments);

  [[nodiscard]] const Connection& connection() const { return connection_; }
  /// The same server and key, for the data plane.
  [[nodiscard]] const remote::S3Settings& storage() const { return access_; }

  /// Returns the reply, which is an empty object if it has no body. A null `body` is not sent. Throws the server's
  /// message as `unauthenticated`, `forbidden`, `not_found`, `already_exists` (any conflict), `invalid` or `internal`.
  json::object call(std::string_view method, const std::string& target, const json::value& body = nullptr);
  json::object get(const std::string& target) { return call("GET", target); }
  /// As `get`, but nothing when the server turns the request down for a reason other than the key.
  std::optional<json::object> find(const std::string& target);

 private:
  Connection connection_;
  remote::S3Settings access_;
  remote::HttpClient http_;
};

/// `base`, then each of `segments` escaped after a slash, then those of `query` that are not blank.
std::string target(std::string_view base, const std::vector<std::string>& segments = {}, const Parameters& query = {});

}  // namespace nilas::cli
