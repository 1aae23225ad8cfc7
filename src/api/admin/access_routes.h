#pragma once

#include "access/authority.h"
#include "api/admin/protocol.h"

/// What the routes for users, roles, keys and grants share.
namespace nilas::api::admin {

/// Runs `step` and adds the request to the audit log, in one transaction.
void change(Call& call, const std::function<void(sql::Session&)>& step);

/// Refuses a change that takes the caller's own access away, unless the request says `force`.
/// `what` completes "That would ...".
void require_force(const Call& call, std::string_view what);

/// Makes a key as the request's `expiresIn` asks, notes it for the audit log, and gives it with its secret.
json::object issue_requested_key(Call& call, sql::Session& session, const access::Principal& user);
/// For a reply that holds a secret.
http::Response secret_response(const json::value& body);

}  // namespace nilas::api::admin
