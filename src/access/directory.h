#pragma once

#include <atomic>

#include "access/caller.h"
#include "access/master_key.h"
#include "base/lru_cache.h"
#include "storage/catalog_store.h"

namespace nilas::access {

/// The built-in user, and the built-in role whose members may do anything.
inline constexpr std::string_view admin_user = "admin";
inline constexpr std::string_view admin_role = "admins";

/// A long-term key with its secret in the clear.
struct OpenKey {
  std::int64_t revision = 0;
  std::string id;
  std::string secret;
  std::string user_id;
  std::string user_name;
  bool user_disabled = false;
  std::optional<std::int64_t> expires_ms;
  mutable std::atomic<std::int64_t> last_used_ms = 0;
};

struct FoundKey {
  /// Null when there is no such key.
  std::shared_ptr<const OpenKey> key;
  std::int64_t entries_stamp = 0;
};

/// Users, keys and grants as they are now. What it remembers is used only while the store's access revision stands,
/// so a change on any server holds from the next request. Thread-safe.
class Directory {
 public:
  /// Throws when the store's secrets were sealed under another master key.
  Directory(storage::CatalogStore& store, MasterKey master);

  [[nodiscard]] storage::CatalogStore& store() const { return store_; }
  [[nodiscard]] const MasterKey& master() const { return master_; }

  FoundKey find_key(std::string_view id);
  /// The holder of a key, or of a temporary credential made from it, whose possession has been proved.
  /// Throws when either has expired, or the user is disabled or has left the role.
  Caller admit(const FoundKey& found, CredentialKind kind, Scope scope);
  /// A user who is taken on trust. Throws `unauthenticated` when there is none of that name, or it is disabled.
  Caller admit_user(std::string_view name);

 private:
  struct CachedRights {
    std::int64_t revision;
    Rights rights;
  };

  std::shared_ptr<const Rights> rights_of(const std::string& principal_id, std::int64_t revision);
  void note_use(const OpenKey& key, std::int64_t now);

  storage::CatalogStore& store_;
  MasterKey master_;
  LruCache<OpenKey> keys_;
  LruCache<CachedRights> rights_;
};

/// The rights of a user or role, straight from the store.
Rights read_rights(sql::Session& session, const std::string& principal_id);
/// Whether a user may act as a role: its members and admins may.
bool may_assume(sql::Session& session, const Rights& user, std::string_view role_id);
/// Every transaction that changes users, roles, keys or grants calls this.
void note_access_change(sql::Session& session);

}  // namespace nilas::access
