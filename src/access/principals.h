#pragma once

#include <string>
#include <vector>

#include "access/directory.h"

/// Users and roles, which share one set of names. Each function is a step of the caller's transaction.
namespace nilas::access {

enum class PrincipalKind : std::uint8_t { user, role };

struct Principal {
  std::string id;
  PrincipalKind kind = PrincipalKind::user;
  std::string name;
  bool disabled = false;
  std::int64_t created_ms = 0;
};

std::string_view name_of(PrincipalKind kind);

std::optional<Principal> find_principal(sql::Session& session, std::string_view name);
/// Throws `not_found` unless there is one, of that kind if one is given.
Principal get_principal(sql::Session& session, std::string_view name, std::optional<PrincipalKind> kind = {});
std::vector<Principal> list_principals(sql::Session& session, PrincipalKind kind);

/// Throws `invalid` or `already_exists`.
Principal create_principal(sql::Session& session, PrincipalKind kind, std::string_view name);

/// Throws `invalid` unless an enabled admin has a key that never expires. The next three end with it.
void check_an_admin_remains(sql::Session& session);
/// A principal's keys, grants and memberships go with it. The built-in two cannot be deleted.
void delete_principal(sql::Session& session, const Principal& principal);
void set_disabled(sql::Session& session, const Principal& user, bool disabled);
void set_membership(sql::Session& session, const Principal& role, const Principal& user, bool member);

std::vector<std::string> roles_of(sql::Session& session, const Principal& user);
std::vector<std::string> members_of(sql::Session& session, const Principal& role);

}  // namespace nilas::access
