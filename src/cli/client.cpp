#include "cli/client.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::cli {
namespace {

constexpr std::size_t reply_bytes = 2 * limits::metadata_bytes;
/// The server syncs a large file before it answers.
constexpr std::int64_t storage_patience_ms = 5 * minute_ms;

[[noreturn]] void fail_to_reach(const Connection& server, const remote::Unreachable& error) {
  using enum remote::Unreachable::Cause;
  if (error.cause() == no_server && !server.data_directory.empty()) {
    fail(ErrorKind::internal, "No server is running at {}. Start it with: nilas serve --data {}", server.endpoint,
         shell_word(server.data_directory));
  }
  std::string_view advice;
  switch (error.cause()) {
    case no_server: advice = "Check the address, and that 'nilas serve' is running there."; break;
    case untrusted: advice = "To trust a certificate, set AWS_CA_BUNDLE to its PEM file."; break;
    case no_tls: advice = "If the server does not speak TLS, start its address with http://."; break;
    case cut_off:
      advice = "The request may have taken effect. If the server speaks TLS, its address starts with https://.";
  }
  fail(ErrorKind::internal, "No answer from {}: {}. {}", server.endpoint, error.what(), advice);
}

ErrorKind kind_of(long status) {
  switch (status) {
    case 401: return ErrorKind::unauthenticated;
    case 403: return ErrorKind::forbidden;
    case 404: return ErrorKind::not_found;
    case 409: return ErrorKind::already_exists;
    default: return status < 500 ? ErrorKind::invalid : ErrorKind::internal;
  }
}

json::object read_reply(const Connection& server, long status, const std::string& text) {
  const bool succeeded = status / 100 == 2;
  if (succeeded && text.empty()) return {};
  if (text.starts_with('{')) {
    json::object reply = std::move(parse_json(text, "The server's reply").as_object());
    if (succeeded) return reply;
    // The catalog nests its message; the S3 Tables API does not.
    const json::value whole = std::move(reply);
    const json::value* nested = whole.as_object().if_contains("error");
    if (const json::object* error = (nested != nullptr ? *nested : whole).if_object(); error != nullptr) {
      if (const json::value* message = error->if_contains("message")) {
        fail(kind_of(status), "{}", json_as<std::string>(*message, "The server's message"));
      }
    }
  }
  constexpr std::size_t excerpt_bytes = 200;
  fail(ErrorKind::internal, "{} does not answer as Nilas does. It sent status {}: {}", server.endpoint, status,
       trim(text).substr(0, excerpt_bytes));
}

}  // namespace

// The local server is reached by its number, which its certificate need not name. So that very certificate is trusted.
Client::Client(const Arguments& arguments)
    : connection_(find_server(arguments)),
      access_{connection_.endpoint,
              {connection_.key.id, connection_.key.secret, connection_.session_token},
              {connection_.ca_bundle, connection_.certificate_file},
              storage_patience_ms,
              10 * second_ms},
      http_(access_.trust) {}

json::object Client::call(std::string_view method, const std::string& target, const json::value& body) {
  const std::string text = body.is_null() ? "" : to_text(body);
  try {
    remote::Reply reply = http_.send({.method = std::string(method),
                                      .url = connection_.endpoint + target,
                                      .headers = {{"Content-Type", "application/json"}},
                                      .body = text,
                                      .key = &access_.key,
                                      .service = "s3tables"});
    return read_reply(connection_, reply.status(), reply.read_all(reply_bytes));
  } catch (const remote::Unreachable& error) {
    fail_to_reach(connection_, error);
  }
}

std::optional<json::object> Client::find(const std::string& target) {
  try {
    return get(target);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::internal || error.kind() == ErrorKind::unauthenticated) throw;
    return std::nullopt;
  }
}

std::string target(std::string_view base, const std::vector<std::string>& segments, const Parameters& query) {
  std::string text(base);
  for (const std::string& segment : segments) text += '/' + percent_encode(segment);
  char separator = '?';
  for (const auto& [name, value] : query) {
    if (!value.empty()) text += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encode(value));
  }
  return text;
}

}  // namespace nilas::cli
