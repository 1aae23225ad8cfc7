#include "access/authority.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::access {
namespace {

std::optional<std::int64_t> expiry_for(sql::Session& session, const Caller& caller,
                                       std::optional<std::int64_t> lifetime_ms) {
  const std::optional<KeyInfo> signer = find_key_info(session, caller.scope.key_id);
  if (!signer) fail(ErrorKind::unknown_key, "The access key {} has been removed", caller.scope.key_id);
  const std::optional<std::int64_t> bound_ms = signer->bound_for_heirs();
  if (!lifetime_ms) return bound_ms;
  if (*lifetime_ms <= 0) refuse("A key's lifetime must be more than 0");
  const std::int64_t wanted = now_ms() + *lifetime_ms;
  if (bound_ms && wanted > *bound_ms) {
    fail(ErrorKind::forbidden, "The access key {} expires at {}, and cannot make one that lasts longer", signer->id,
         iso_time(*bound_ms));
  }
  return wanted;
}

}  // namespace

bool acts_as(const Caller& caller, std::string_view user_name) {
  return caller.scope.role_id.empty() && caller.user_name == user_name;
}

void require_self_or_admin(const Caller& caller, std::string_view user_name, std::string_view action) {
  if (!acts_as(caller, user_name)) caller.require_admin(action);
}

void check_room_for_key(sql::Session& session, const Principal& user) {
  if (std::ssize(list_keys(session, user)) < limits::keys_per_user) return;
  refuse("{} has {} access keys, which is the limit. Delete one first: nilas key delete KEY_ID", user.name,
         limits::keys_per_user);
}

NewKey issue_key(sql::Session& session, const MasterKey& master, const Caller& caller, const Principal& user,
                 std::optional<std::int64_t> lifetime_ms) {
  require_long_term_key(caller, "make an access key");
  const std::optional<std::int64_t> expires_ms = expiry_for(session, caller, lifetime_ms);
  check_room_for_key(session, user);
  KeyPair key = KeyPair::random();
  KeyInfo info = add_key(session, master, user, key, expires_ms);
  return {std::move(info), std::move(key.secret)};
}

void require_grantor(const Caller& caller, Privileges privileges, const Resource& resource) {
  caller.require({Privilege::grant}, resource);
  caller.require(privileges, resource);
}

Principal assumable_role(sql::Session& session, const Caller& caller, std::string_view name) {
  // These are the rights of the role when one is assumed already, so it is no way back to the user's other roles.
  std::optional<Principal> role = find_principal(session, name);
  if (role && may_assume(session, *caller.rights, role->id)) return std::move(*role);
  if (!caller.scope.role_id.empty()) fail(ErrorKind::forbidden, "A credential for one role cannot assume another");
  fail(ErrorKind::forbidden, "{} is not a member of a role named '{}'. To add it: nilas role add {} {}",
       caller.user_name, name, shell_word(name), shell_word(caller.user_name));
}

void require_long_term_key(const Caller& caller, std::string_view what) {
  if (caller.kind == CredentialKind::key) return;
  fail(ErrorKind::forbidden, "A temporary credential cannot {}. Sign the request with an access key.", what);
}

}  // namespace nilas::access
