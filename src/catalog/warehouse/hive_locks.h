#pragma once

#include "base/json.h"
#include "catalog/catalog.h"

/// The locks of the Hive Metastore: a queue for each table. They only spare writers a lost race, since every commit is
/// a compare-and-set. So one whose holder is silent for `limits::hive_lock_seconds` can be passed over.
namespace nilas::catalog {

struct HiveLock {
  std::int64_t id = 0;
  /// What its client said of itself.
  StringMap details;
  bool acquired = false;
};

/// `target` is a table's id, or a name that no table has yet. Throws `overloaded` past the limit.
std::int64_t request_hive_lock(Catalog& catalog, std::string_view target, const StringMap& details);
/// Renews the lock, and waits that long at most for it to be acquired. Throws `not_found`.
bool await_hive_lock(Catalog& catalog, std::int64_t id, std::int64_t wait_ms);
/// Throws `not_found`.
void release_hive_lock(Catalog& catalog, std::int64_t id);
/// The holder has made its commit, so the next need not wait for it to let go.
void spend_hive_lock(sql::Session& session, std::string_view target);
std::vector<HiveLock> list_hive_locks(Catalog& catalog);

/// For any other writer of a table that Hive clients can reach: waits a few seconds at most for those before it, and
/// keeps later ones waiting while the result lives. It does not throw.
std::shared_ptr<void> queue_among_hive_clients(Catalog& catalog, const std::string& table_id);

}  // namespace nilas::catalog
