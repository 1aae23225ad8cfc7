#include "api/iceberg_rest/oauth.h"

#include "access/authenticate.h"
#include "base/text.h"

namespace nilas::api::iceberg_rest {
namespace {

constexpr std::int64_t token_lifetime_ms = hour_ms;
constexpr std::string_view exchange_grant = "urn:ietf:params:oauth:grant-type:token-exchange";

/// ID:SECRET, from the form or from basic authentication; empty when there is none.
std::string client_credentials(const Call& call, const Parameters& form) {
  if (const std::optional<std::string_view> secret = find_parameter(form, "client_secret")) {
    const std::string_view id = find_parameter(form, "client_id").value_or("");
    return id.empty() ? std::string(*secret) : std::string(id) + ':' + std::string(*secret);
  }
  return access::basic_credentials(call.request);
}

access::Caller authenticate(const Call& call, const Parameters& form) {
  const std::string_view grant = find_parameter(form, "grant_type").value_or("");
  if (grant != "client_credentials" && grant != exchange_grant) {
    fail(ErrorKind::unsupported, "grant_type must be client_credentials or {}", exchange_grant);
  }
  // A client whose token has expired exchanges it with its key beside it.
  const std::string credentials = client_credentials(call, form);
  if (const std::size_t colon = credentials.find(':'); colon != std::string::npos) {
    return access::authenticate_secret(call.services.directory, credentials.substr(0, colon),
                                       credentials.substr(colon + 1));
  }
  const std::optional<std::string_view> token = find_parameter(form, "subject_token");
  if (grant == exchange_grant && token) return access::authenticate_bearer(call.services.directory, *token);
  fail(ErrorKind::unauthenticated, "Send an access key's id as client_id and its secret as client_secret");
}

http::Response get_token(Call& call) {
  call.caller = authenticate(call, parse_parameters(call.request.read_body(limits::header_bytes)));
  http::Response response = json_response(
      {{"access_token", access::issue_bearer(call.services.directory, call.caller, now_ms() + token_lifetime_ms)},
       {"token_type", "bearer"},
       {"expires_in", token_lifetime_ms / second_ms},
       {"issued_token_type", "urn:ietf:params:oauth:token-type:access_token"}});
  response.set("Cache-Control", "no-store");
  return response;
}

http::Response render_oauth_error(const Call& /*call*/, const Error& error) {
  int status = http::status_of(error.kind());
  std::string_view code = status == 401 ? "invalid_client" : "invalid_request";
  if (error.kind() == ErrorKind::unsupported) {
    status = 400;
    code = "unsupported_grant_type";
  }
  return json_response({{"error", code}, {"error_description", error.what()}}, status);
}

}  // namespace

Protocol oauth_protocol() {
  return {{}, {{"POST", "/v1/oauth/tokens", "GetToken", get_token}}, render_oauth_error};
}

}  // namespace nilas::api::iceberg_rest
