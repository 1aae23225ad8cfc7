#include "access/sign_in_links.h"
#include "api/admin/access_routes.h"

namespace nilas::api::admin {
namespace {

json::value time_or_null(std::optional<std::int64_t> ms) {
  return ms ? json::value(iso_time(*ms)) : json::value();
}

json::object describe(const access::KeyInfo& key) {
  return {{"accessKeyId", key.id},
          {"user", key.user_name},
          {"createdAt", iso_time(key.created_ms)},
          {"expiresAt", time_or_null(key.expires_ms)},
          {"lastUsedAt", time_or_null(key.last_used_ms)},
          {"fromLink", key.heirs_expire_ms.has_value()}};
}

void authorize_for(Call& call, const std::string& user_name) {
  call.subject = "user " + user_name;
  access::require_self_or_admin(call.caller, user_name, "manage keys other than their own");
}

http::Response list_keys(Call& call) {
  const std::string name(call.parameter("user").value_or(call.caller.user_name));
  authorize_for(call, name);
  json::array keys;
  call.catalog.store.read([&](sql::Session& session) {
    const access::Principal user = get_principal(session, name, access::PrincipalKind::user);
    for (const access::KeyInfo& key : access::list_keys(session, user)) keys.emplace_back(describe(key));
  });
  return json_response({{"keys", std::move(keys)}});
}

http::Response create_key(Call& call) {
  const std::string name = call.fields().optional<std::string>("user").value_or(call.caller.user_name);
  authorize_for(call, name);
  json::object key;
  change(call, [&](sql::Session& session) {
    key = issue_requested_key(call, session, get_principal(session, name, access::PrincipalKind::user));
  });
  return secret_response(key);
}

http::Response delete_key(Call& call) {
  const std::string id = call.capture("key");
  change(call, [&](sql::Session& session) {
    const std::optional<access::KeyInfo> key = access::find_key_info(session, id);
    // Only its start is repeated: people swap the id and the secret.
    if (!key)
      fail(ErrorKind::not_found, "There is no access key '{}...'; 'nilas key list' shows yours", id.substr(0, 4));
    authorize_for(call, key->user_name);
    call.detail = id;
    access::delete_key(session, id);
    if (id == call.caller.scope.key_id) require_force(call, "delete the key that you are using");
  });
  return no_content();
}

http::Response create_link(Call& call) {
  JsonFields fields = call.fields();
  const std::string name = fields.optional<std::string>("user").value_or(call.caller.user_name);
  authorize_for(call, name);
  const std::int64_t lifetime_ms =
      parse_duration(fields.optional<std::string>("expiresIn").value_or("1d"), "A link's lifetime");
  if (lifetime_ms == 0 || lifetime_ms > limits::link_seconds * second_ms) {
    refuse("A link's lifetime must be from 1 to {} seconds", limits::link_seconds);
  }
  const std::int64_t expires_ms = now_ms() + lifetime_ms;
  std::string code;
  change(call, [&](sql::Session& session) {
    code = issue_link(session, call.caller, get_principal(session, name, access::PrincipalKind::user), expires_ms);
  });
  // Browsers send no fragment, so the code reaches no log.
  return secret_response(
      {{"user", name}, {"url", call.endpoint() + "/#/welcome?code=" + code}, {"expiresAt", iso_time(expires_ms)}});
}

http::Response redeem_link(Call& call) {
  const json::value body = parse_json(call.request.read_body(limits::header_bytes), "The request's body");
  const auto code = JsonFields(body, "the request").required<std::string>("code");
  json::object reply;
  change(call, [&](sql::Session& session) {
    const access::NewKey key = access::redeem_link(session, call.services.directory.master(), code);
    call.caller.user_name = key.info.user_name;
    call.subject = "user " + key.info.user_name;
    call.detail = key.info.id;
    reply = describe(key.info);
    reply["secretAccessKey"] = key.secret;
  });
  return secret_response(reply);
}

http::Response who_am_i(Call& call) {
  const access::Caller& caller = call.caller;
  json::object reply{{"user", caller.user_name}, {"admin", caller.is_admin()}, {"accessKeyId", caller.scope.key_id}};
  reply["temporary"] = caller.kind != access::CredentialKind::key;
  reply["assumedRole"] = caller.scope.role_id.empty() ? json::value() : json::value(caller.rights->name);
  call.catalog.store.read([&](sql::Session& session) {
    reply["roles"] = to_json(roles_of(session, access::Principal{.id = caller.rights->id}));
    const access::KeyInfo key = access::find_key_info(session, caller.scope.key_id).value_or(access::KeyInfo{});
    reply["expiresAt"] = time_or_null(caller.scope.expires_ms.or_else([&] { return key.expires_ms; }));
  });
  return json_response(reply);
}

}  // namespace

json::object issue_requested_key(Call& call, sql::Session& session, const access::Principal& user) {
  const std::optional<std::int64_t> lifetime_ms =
      call.fields().optional<std::string>("expiresIn").transform([](const std::string& text) {
        return parse_duration(text, "A key's lifetime");
      });
  const access::NewKey key = issue_key(session, call.services.directory.master(), call.caller, user, lifetime_ms);
  call.detail = key.info.id + (key.info.expires_ms ? " until " + iso_time(*key.info.expires_ms) : "");
  json::object reply = describe(key.info);
  reply["secretAccessKey"] = key.secret;
  return reply;
}

std::vector<Route> key_routes() {
  return {
      {"GET", "/nilas/v1/whoami", "WhoAmI", who_am_i},
      {"GET", "/nilas/v1/keys", "ListKeys", list_keys},
      {"POST", "/nilas/v1/keys", "CreateKey", create_key},
      {"DELETE", "/nilas/v1/keys/{key}", "DeleteKey", delete_key},
      {"POST", "/nilas/v1/links", "CreateLink", create_link},
  };
}

Protocol sign_in_protocol() {
  return {.routes = {{"POST", "/nilas/v1/sign-in", "RedeemLink", redeem_link}},
          .render_error = protocol().render_error};
}

}  // namespace nilas::api::admin
