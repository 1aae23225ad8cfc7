#include "access/keys.h"

#include <algorithm>
#include <cctype>

#include "access/audit.h"
#include "access/token.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::size_t shortest_secret_bytes = 8;
constexpr std::size_t longest_key_bytes = 128;
constexpr std::string_view select_keys =
    "SELECT k.id, p.name, k.created_ms, k.expires_ms, k.last_used_ms, k.heirs_expire_ms "
    "FROM access_keys k JOIN principals p ON p.id = k.principal ";

KeyInfo read_key(sql::Row& row) {
  return {
      row.text(), row.text(), row.integer(), row.optional_integer(), row.optional_integer(), row.optional_integer()};
}

Principal ensure_principal(sql::Session& session, PrincipalKind kind, std::string_view name) {
  return find_principal(session, name) ? get_principal(session, name, kind) : create_principal(session, kind, name);
}

}  // namespace

KeyPair KeyPair::random() {
  std::string id = "NILAS" + to_hex(random_bytes(8)).substr(1);
  std::ranges::transform(id, id.begin(), [](unsigned char c) { return std::toupper(c); });
  return {std::move(id), to_hex(random_bytes(20))};
}

std::optional<std::int64_t> KeyInfo::bound_for_heirs() const {
  if (!heirs_expire_ms) return expires_ms;
  return heirs_expire_ms == never_ms ? std::nullopt : heirs_expire_ms;
}

void check_key(const KeyPair& key) {
  const auto fits_id = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  if (key.id.empty() || key.id.size() > longest_key_bytes || !std::ranges::all_of(key.id, fits_id) ||
      is_session_key(key.id)) {
    refuse(
        "An access key id must be 1 to {} letters, digits, dots, hyphens and underscores, and not start with NILTEMP",
        longest_key_bytes);
  }
  if (key.secret.size() < shortest_secret_bytes || key.secret.size() > longest_key_bytes ||
      !std::ranges::all_of(key.secret, [](unsigned char c) { return std::isgraph(c) != 0; })) {
    refuse("A secret access key must be {} to {} ASCII characters, without spaces", shortest_secret_bytes,
           longest_key_bytes);
  }
}

KeyInfo add_key(sql::Session& session, const MasterKey& master, const Principal& user, const KeyPair& key,
                std::optional<std::int64_t> expires_ms, std::optional<std::int64_t> heirs_expire_ms) {
  KeyInfo info{.id = key.id,
               .user_name = user.name,
               .created_ms = now_ms(),
               .expires_ms = expires_ms,
               .heirs_expire_ms = heirs_expire_ms};
  session.execute(
      "INSERT INTO access_keys VALUES (?1, ?2, ?3, ?4, ?5, NULL, ?6)",
      {key.id, user.id, sql::Blob{master.seal(key.secret, key.id)}, info.created_ms, expires_ms, heirs_expire_ms});
  return info;
}

std::optional<KeyInfo> find_key_info(sql::Session& session, std::string_view id) {
  return session.one(std::string(select_keys) + "WHERE k.id = ?1", {id}, read_key);
}

std::vector<KeyInfo> list_keys(sql::Session& session, const Principal& user) {
  return session.all(std::string(select_keys) + "WHERE p.id = ?1 ORDER BY k.created_ms", {user.id}, read_key);
}

void delete_key(sql::Session& session, std::string_view id) {
  session.execute("DELETE FROM access_keys WHERE id = ?1", {id});
  check_an_admin_remains(session);
  note_access_change(session);
}

void install_admin_key(sql::Session& session, const MasterKey& master, const KeyPair& key, std::string_view replaced) {
  check_key(key);
  const Principal role = ensure_principal(session, PrincipalKind::role, admin_role);
  const Principal user = ensure_principal(session, PrincipalKind::user, admin_user);
  if (const std::optional<KeyInfo> taken = find_key_info(session, key.id); taken && taken->user_name != user.name) {
    refuse("The access key {} belongs to the user {}; choose another id for the admin's", key.id, taken->user_name);
  }
  const bool was_shut_out = user.disabled || !read_rights(session, user.id).admin;
  std::vector<std::string> ended;
  for (const KeyInfo& old : list_keys(session, user)) {
    if (!was_shut_out && old.id != replaced && old.id != key.id) continue;
    session.execute("DELETE FROM access_keys WHERE id = ?1", {old.id});
    ended.push_back(old.id);
  }
  set_disabled(session, user, false);
  set_membership(session, role, user, true);
  add_key(session, master, user, key, std::nullopt);
  append_audit(session, local_change("InstallAdminKey", "user " + user.name,
                                     key.id + (ended.empty() ? "" : " in place of " + join(ended, ", "))));
}

}  // namespace nilas::access
