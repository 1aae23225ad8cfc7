#pragma once

#include "access/keys.h"

/// Who may manage keys and grants, and take temporary credentials. No rule here lets a caller make something that is
/// stronger or lasts longer than what it came with. Each refusal is `forbidden`.
namespace nilas::access {

/// Whether the caller acts as that user. One that has assumed a role does not.
bool acts_as(const Caller& caller, std::string_view user_name);
/// `action` completes "Only an admin may ...".
void require_self_or_admin(const Caller& caller, std::string_view user_name, std::string_view action);

/// Throws `invalid` when the user has as many as it may.
void check_room_for_key(sql::Session& session, const Principal& user);

struct NewKey {
  KeyInfo info;
  std::string secret;
};

/// Makes a key for `user`, as a step of the caller's transaction. It takes a long-term key, and the new one ends no
/// later than that does. Throws `invalid` when the user has `limits::keys_per_user`.
NewKey issue_key(sql::Session& session, const MasterKey& master, const Caller& caller, const Principal& user,
                 std::optional<std::int64_t> lifetime_ms);

/// To give or take `privileges` on a resource, the caller must hold them there, and `grant`.
void require_grantor(const Caller& caller, Privileges privileges, const Resource& resource);

/// The role of that name, if the caller may act as it. The refusal is the same when there is none.
Principal assumable_role(sql::Session& session, const Caller& caller, std::string_view name);

/// `what` completes "A temporary credential cannot ...".
void require_long_term_key(const Caller& caller, std::string_view what);

}  // namespace nilas::access
