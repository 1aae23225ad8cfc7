#include "access/principals.h"

#include <algorithm>
#include <cctype>

#include "base/clock.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::size_t name_bytes = 128;
constexpr std::string_view select_principals = "SELECT id, kind, name, disabled, created_ms FROM principals ";

Principal read_principal(sql::Row& row) {
  return {row.text(), row.text() == "role" ? PrincipalKind::role : PrincipalKind::user, row.text(), row.integer() != 0,
          row.integer()};
}

void check_name(std::string_view name) {
  const auto allowed = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || std::string_view("_-.@+=").contains(static_cast<char>(c));
  };
  if (name.empty() || name.size() > name_bytes || name.starts_with('-') || name.starts_with('.') || !is_utf8(name) ||
      !std::ranges::all_of(name, allowed)) {
    refuse("'{}' cannot name a user or role: use up to {} letters, digits and _-.@+=, not starting with - or .", name,
           name_bytes);
  }
}

/// The built-in names are taken in every case of their letters, so that no look-alike can be made.
void check_not_built_in(PrincipalKind kind, std::string_view name) {
  if (name == (kind == PrincipalKind::user ? admin_user : admin_role)) return;
  for (const std::string_view reserved : {admin_user, admin_role, std::string_view(Caller::server().user_name)}) {
    if (equals_ignoring_case(name, reserved)) refuse("The name {} is reserved; choose another", name);
  }
}

}  // namespace

std::string_view name_of(PrincipalKind kind) {
  return kind == PrincipalKind::role ? "role" : "user";
}

std::optional<Principal> find_principal(sql::Session& session, std::string_view name) {
  return session.one(std::string(select_principals) + "WHERE name = ?1", {name}, read_principal);
}

Principal get_principal(sql::Session& session, std::string_view name, std::optional<PrincipalKind> kind) {
  std::optional<Principal> found = find_principal(session, name);
  if (!found || found->kind != kind.value_or(found->kind)) {
    fail(ErrorKind::not_found, "There is no {} named '{}'", kind ? name_of(*kind) : "user or role", name);
  }
  return *found;
}

std::vector<Principal> list_principals(sql::Session& session, PrincipalKind kind) {
  return session.all(std::string(select_principals) + "WHERE kind = ?1 ORDER BY name", {name_of(kind)}, read_principal);
}

Principal create_principal(sql::Session& session, PrincipalKind kind, std::string_view name) {
  check_name(name);
  check_not_built_in(kind, name);
  if (const std::optional<Principal> other = find_principal(session, name)) {
    fail(ErrorKind::already_exists, "There is already a {} named '{}'", name_of(other->kind), name);
  }
  Principal principal{.id = random_uuid(), .kind = kind, .name = std::string(name), .created_ms = now_ms()};
  session.execute("INSERT INTO principals VALUES (?1, ?2, ?3, 0, ?4)",
                  {principal.id, name_of(kind), name, principal.created_ms});
  return principal;
}

void delete_principal(sql::Session& session, const Principal& principal) {
  if (principal.name == admin_role) refuse("The role {} is built in and cannot be deleted", admin_role);
  if (principal.name == admin_user) {
    refuse("The user {0} is built in and cannot be deleted. To stop its use: nilas user disable {0}", admin_user);
  }
  session.execute("DELETE FROM principals WHERE id = ?1", {principal.id});
  session.execute("DELETE FROM memberships WHERE member = ?1 OR role = ?1", {principal.id});
  session.execute("DELETE FROM access_keys WHERE principal = ?1", {principal.id});
  session.execute("DELETE FROM grants WHERE principal = ?1", {principal.id});
  check_an_admin_remains(session);
  note_access_change(session);
}

void set_disabled(sql::Session& session, const Principal& user, bool disabled) {
  session.execute("UPDATE principals SET disabled = ?2 WHERE id = ?1", {user.id, std::int64_t{disabled}});
  if (disabled) check_an_admin_remains(session);
  note_access_change(session);
}

void set_membership(sql::Session& session, const Principal& role, const Principal& user, bool member) {
  session.execute(member ? "INSERT INTO memberships VALUES (?1, ?2) ON CONFLICT DO NOTHING"
                         : "DELETE FROM memberships WHERE member = ?1 AND role = ?2",
                  {user.id, role.id});
  if (!member) check_an_admin_remains(session);
  note_access_change(session);
}

void check_an_admin_remains(sql::Session& session) {
  if (session.exists("SELECT 1 FROM principals r JOIN memberships m ON m.role = r.id JOIN principals u ON u.id = "
                     "m.member JOIN access_keys k ON k.principal = u.id "
                     "WHERE r.name = ?1 AND u.disabled = 0 AND k.expires_ms IS NULL LIMIT 1",
                     {admin_role})) {
    return;
  }
  refuse(
      "That would leave the role {0} with no enabled member whose key never expires. First make such a key (nilas key "
      "create), or add a user who has one (nilas role add {0} USER).",
      admin_role);
}

std::vector<std::string> roles_of(sql::Session& session, const Principal& user) {
  return session.all(
      "SELECT p.name FROM memberships m JOIN principals p ON p.id = m.role WHERE m.member = ?1 ORDER BY p.name",
      {user.id}, &sql::Row::text);
}

std::vector<std::string> members_of(sql::Session& session, const Principal& role) {
  return session.all(
      "SELECT p.name FROM memberships m JOIN principals p ON p.id = m.member WHERE m.role = ?1 ORDER BY p.name",
      {role.id}, &sql::Row::text);
}

}  // namespace nilas::access
