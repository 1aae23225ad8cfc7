#include "access/sign_in_links.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"

namespace nilas::access {
namespace {

constexpr std::size_t code_bytes = 24;
constexpr std::int64_t sign_in_ms = 12 * hour_ms;

bool still_may_issue(sql::Session& session, const KeyInfo& key, const Principal& user) {
  const Principal issuer = get_principal(session, key.user_name);
  return now_ms() < key.expires_ms.value_or(never_ms) && !issuer.disabled &&
         (issuer.id == user.id || read_rights(session, issuer.id).admin);
}

}  // namespace

std::string issue_link(sql::Session& session, const Caller& caller, const Principal& user, std::int64_t expires_ms) {
  require_long_term_key(caller, "make a sign-in link");
  if (user.disabled) refuse("The user {} is disabled", user.name);
  std::string code = to_hex(random_bytes(code_bytes));
  session.execute("DELETE FROM sign_in_links WHERE expires_ms <= ?1", {now_ms()});
  session.execute("INSERT INTO sign_in_links VALUES (?1, ?2, ?3, ?4)",
                  {sha256_hex(code), user.id, caller.scope.key_id, expires_ms});
  return code;
}

NewKey redeem_link(sql::Session& session, const MasterKey& master, std::string_view code) {
  const std::string hash = sha256_hex(code);
  const auto link = session.one(
      "SELECT p.name, l.issuing_key FROM sign_in_links l JOIN principals p ON p.id = l.principal "
      "WHERE l.code_sha256 = ?1 AND l.expires_ms > ?2 AND p.disabled = 0",
      {hash, now_ms()}, [](sql::Row& row) { return std::pair{row.text(), row.text()}; });
  const std::optional<KeyInfo> issuing = link ? find_key_info(session, link->second) : std::nullopt;
  if (!link || !issuing || !still_may_issue(session, *issuing, get_principal(session, link->first))) {
    fail(ErrorKind::unauthenticated, "This link has been used or has expired. 'nilas console' prints a new one.");
  }
  const Principal user = get_principal(session, link->first);
  session.execute("DELETE FROM sign_in_links WHERE code_sha256 = ?1", {hash});
  session.execute("DELETE FROM access_keys WHERE principal = ?1 AND heirs_expire_ms IS NOT NULL AND expires_ms <= ?2",
                  {user.id, now_ms()});
  check_room_for_key(session, user);
  const std::int64_t bound_ms = issuing->bound_for_heirs().value_or(never_ms);
  KeyPair key = KeyPair::random();
  KeyInfo info = add_key(session, master, user, key, std::min(now_ms() + sign_in_ms, bound_ms), bound_ms);
  return {std::move(info), std::move(key.secret)};
}

}  // namespace nilas::access
