#include "api/sts/protocol.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "access/authenticate.h"
#include "access/authority.h"
#include "api/xml.h"
#include "base/text.h"

namespace nilas::api::sts {
namespace {

constexpr const char* xml_namespace = "https://sts.amazonaws.com/doc/2011-06-15/";
constexpr auto signing_names = std::to_array<std::string_view>({"sts"});
constexpr std::string_view account = "000000000000";
constexpr std::int64_t longest_session_seconds = 129'600;

std::int64_t session_end(const Parameters& form, std::int64_t default_ms) {
  const std::optional<std::string_view> text = find_parameter(form, "DurationSeconds");
  if (!text) return now_ms() + default_ms;
  const std::int64_t seconds = parse_integer(*text).value_or(0);
  if (seconds < 1 || seconds > longest_session_seconds) {
    refuse("DurationSeconds must be from 1 to {}", longest_session_seconds);
  }
  return now_ms() + (seconds * second_ms);
}

/// To ignore one of these would give a credential more power, or less protection, than was asked for.
void check_no_conditions(const Parameters& form) {
  for (const auto& [name, value] : form) {
    if (name.starts_with("Policy")) {
      refuse("Nilas has no policy documents. Make a role with just the grants that are needed, and assume that.");
    }
    if (name == "SerialNumber" || name == "TokenCode") refuse("Nilas has no multi-factor authentication");
  }
}

void add_credentials(Call& call, const access::Scope& scope, pugi::xml_node result) {
  const access::SessionCredentials keys = access::issue_session(call.services.directory, call.caller, scope);
  call.detail += fmt::format("{} until {}", keys.key_id, iso_time(keys.expires_ms));
  call.catalog.store.write([&](sql::Session& session) { call.origin.record(session, ""); });
  const pugi::xml_node credentials = result.append_child("Credentials");
  add_element(credentials, "AccessKeyId", keys.key_id);
  add_element(credentials, "SecretAccessKey", keys.secret);
  add_element(credentials, "SessionToken", keys.token);
  add_element(credentials, "Expiration", iso_time(keys.expires_ms));
}

/// The user's name stands where AWS has the session's: a credential does not carry that.
void add_role_identity(pugi::xml_node parent, const char* id_element, std::string_view role_id,
                       std::string_view role_name, std::string_view user_name) {
  add_element(parent, id_element, fmt::format("{}:{}", role_id, user_name));
  add_element(parent, "Arn", fmt::format("arn:aws:sts::{}:assumed-role/{}/{}", account, role_name, user_name));
}

void get_session_token(Call& call, const Parameters& form, pugi::xml_node result) {
  call.subject = "user " + call.caller.user_name;
  access::require_long_term_key(call.caller, "get a session token");
  add_credentials(call, {.expires_ms = session_end(form, 12 * hour_ms)}, result);
}

void assume_role(Call& call, const Parameters& form, pugi::xml_node result) {
  const std::string_view arn = find_parameter(form, "RoleArn").value_or("");
  if (!arn.contains(":role/")) refuse("RoleArn must be like arn:aws:iam::{}:role/NAME", account);
  const std::string_view name = arn.substr(arn.rfind('/') + 1);
  call.subject = fmt::format("role {}", name);
  const access::Principal role = call.catalog.store.read(
      [&](sql::Session& session) { return access::assumable_role(session, call.caller, name); });
  call.detail = fmt::format("session '{}', ", find_parameter(form, "RoleSessionName").value_or("").substr(0, 64));
  add_credentials(call, {.expires_ms = session_end(form, hour_ms), .role_id = role.id}, result);
  add_role_identity(result.append_child("AssumedRoleUser"), "AssumedRoleId", role.id, role.name, call.caller.user_name);
}

void get_caller_identity(Call& call, const Parameters& /*form*/, pugi::xml_node result) {
  const access::Caller& caller = call.caller;
  add_element(result, "Account", account);
  if (caller.scope.role_id.empty()) {
    add_element(result, "UserId", caller.user_id);
    add_element(result, "Arn", fmt::format("arn:aws:iam::{}:user/{}", account, caller.user_name));
  } else {
    add_role_identity(result, "UserId", caller.scope.role_id, caller.rights->name, caller.user_name);
  }
}

struct Action {
  std::string_view name;
  void (*run)(Call&, const Parameters& form, pugi::xml_node result);
};

constexpr auto all_actions = std::to_array<Action>({
    {"GetSessionToken", get_session_token},
    {"AssumeRole", assume_role},
    {"GetCallerIdentity", get_caller_identity},
});

const Action* find_action(const Parameters& form) {
  const auto* found = std::ranges::find(all_actions, find_parameter(form, "Action").value_or(""), &Action::name);
  return found != all_actions.end() ? found : nullptr;
}

/// Reads the form first, so that the audit log can name the action of a request that is refused.
access::Caller authenticate(Call& call) {
  call.read_body = call.request.read_body(limits::header_bytes);
  const Action* action = find_action(parse_parameters(call.body()));
  call.action = action != nullptr ? action->name : "";
  return access::authenticate_call(call.services.directory, call.request, signing_names,
                                   [&] { return std::string_view(call.body()); });
}

http::Response run_action(Call& call) {
  const Parameters form = parse_parameters(call.body());
  const Action* action = find_action(form);
  if (action == nullptr) {
    fail(ErrorKind::unsupported, "Of STS, Nilas serves only GetSessionToken, AssumeRole and GetCallerIdentity");
  }
  check_no_conditions(form);
  const XmlReply reply(fmt::format("{}Response", action->name).c_str(), xml_namespace);
  action->run(call, form, reply.root().append_child(fmt::format("{}Result", action->name).c_str()));
  add_element(reply.root().append_child("ResponseMetadata"), "RequestId", call.id);
  http::Response response = reply.response();
  response.set("Cache-Control", "no-store");
  return response;
}

std::pair<int, std::string_view> status_and_code(ErrorKind kind) {
  using enum ErrorKind;
  switch (kind) {
    case unsupported: return {400, "InvalidAction"};
    case unauthenticated:
    case unknown_key: return {403, "InvalidClientTokenId"};
    case bad_signature:
    case clock_skew: return {403, "SignatureDoesNotMatch"};
    case expired_token: return {403, "ExpiredToken"};
    case forbidden: return {403, "AccessDenied"};
    default: break;
  }
  const int status = http::status_of(kind);
  return {status, status < 500 ? "ValidationError" : "InternalFailure"};
}

http::Response render_error(const Call& call, const Error& error) {
  const auto [status, code] = status_and_code(error.kind());
  const XmlReply reply("ErrorResponse", xml_namespace);
  const pugi::xml_node details = reply.root().append_child("Error");
  add_element(details, "Type", status < 500 ? "Sender" : "Receiver");
  add_element(details, "Code", code);
  add_element(details, "Message", error.what());
  reply.add("RequestId", call.id);
  return reply.response(status);
}

}  // namespace

bool is_addressed(const http::Request& request) {
  return request.method == "POST" && request.path == "/" && request.query.empty();
}

Protocol protocol() {
  Protocol sts{.render_error = render_error, .authenticate = authenticate};
  for (const Action& action : all_actions) sts.routes.push_back({"POST", "/", action.name, run_action});
  return sts;
}

}  // namespace nilas::api::sts
