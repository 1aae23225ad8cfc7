#pragma once

#include "access/principals.h"

/// Long-term access keys. Each function that takes a session is a step of the caller's transaction.
namespace nilas::access {

struct KeyPair {
  std::string id;
  std::string secret;

  static KeyPair random();
  bool operator==(const KeyPair&) const = default;
};

inline constexpr std::int64_t never_ms = INT64_MAX;

/// A key without its secret.
struct KeyInfo {
  std::string id;
  std::string user_name;
  std::int64_t created_ms = 0;
  std::optional<std::int64_t> expires_ms;
  std::optional<std::int64_t> last_used_ms;
  /// Set for one that a sign-in link gave. The keys that it makes may outlive it until then, or for ever at `never_ms`.
  std::optional<std::int64_t> heirs_expire_ms;

  /// When a key that this one makes must expire at the latest.
  [[nodiscard]] std::optional<std::int64_t> bound_for_heirs() const;
};

/// Throws `invalid` for a key that no client could sign with, or a guessable secret.
void check_key(const KeyPair& key);

KeyInfo add_key(sql::Session& session, const MasterKey& master, const Principal& user, const KeyPair& key,
                std::optional<std::int64_t> expires_ms, std::optional<std::int64_t> heirs_expire_ms = {});
std::optional<KeyInfo> find_key_info(sql::Session& session, std::string_view id);
std::vector<KeyInfo> list_keys(sql::Session& session, const Principal& user);
/// Throws `invalid` rather than delete the last lasting key of the last admin.
void delete_key(sql::Session& session, std::string_view id);

/// Makes `key` a key of the user `admin`, enabled and in the admin role; creates the user and the role if need be.
/// `replaced`, if not empty, is the id of a key that this one supersedes. If the user was disabled or out of the role,
/// it supersedes them all: they must not come back to life. The change goes to the audit log.
void install_admin_key(sql::Session& session, const MasterKey& master, const KeyPair& key, std::string_view replaced);

}  // namespace nilas::access
