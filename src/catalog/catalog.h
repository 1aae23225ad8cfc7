#pragma once

#include <mutex>
#include <variant>

#include "base/batcher.h"
#include "base/clock.h"
#include "base/keyed.h"
#include "base/limits.h"
#include "base/lru_cache.h"
#include "iceberg/scan/scan_cache.h"
#include "storage/catalog_store.h"
#include "storage/object_store.h"

namespace nilas::catalog {

class MetadataFile;
struct Draft;
struct StampedEntry;
struct QueuedCommit;

/// Where the commits to one table take turns.
struct CommitLane {
  Batcher<QueuedCommit> queue;
  std::mutex turn;
};

/// What the functions of this layer work on. They are thread-safe, decide nothing about access, and return once their
/// change is durable. Correctness rests on the catalog store alone; the caches and locks here only save work.
struct Catalog {
  storage::CatalogStore& store;
  storage::ObjectStore& objects;
  /// How long a dropped table can be restored.
  std::int64_t trash_ms = 7 * day_ms;

  /// Another server, or a request that hangs on its way to the object store, may remove a file long after it was freed.
  bool removals_may_be_late = store.is_shared() || objects.is_remote();
  /// The bucket that is served as a Hive Metastore, if any.
  std::string hive_bucket;

  /// Sees each commit once it is durable, before its reply. Set before the catalog is shared; must not throw.
  std::function<void(const Draft&)> on_published = [](const Draft&) {};

  /// The latest metadata of each entry, by its id.
  LruCache<MetadataFile> metadata{limits::metadata_cache_bytes};
  /// With a shared store, the rows of the tables that were loaded last, by name.
  LruCache<StampedEntry> loaded_entries{limits::remembered_entries};
  iceberg::ScanCache scans;
  /// What the tables that clients have deleted files of need, by metadata path: sorted hashes of paths.
  LruCache<std::vector<std::size_t>> needed_files{limits::delete_cache_bytes};
  /// Small manifests and manifest lists just stored on an S3 service, which the commit that follows will read.
  LruCache<std::string> sent_manifests{limits::sent_manifest_cache_bytes};
  Keyed<CommitLane> lanes;
  /// By the id of an entry, upload or request.
  Keyed<std::mutex> locks;
};

/// Holds one of the catalog's named locks.
class NamedLock {
 public:
  NamedLock(Catalog& catalog, const std::string& name) : mutex_(catalog.locks.get(name)), held_(*mutex_) {}

 private:
  std::shared_ptr<std::mutex> mutex_;
  std::unique_lock<std::mutex> held_;
};

/// Holds a table's or view's turn: no other commit of this server comes between, and none of a Hive client that
/// locks the table as usual.
class TableTurn {
 public:
  TableTurn(Catalog& catalog, const std::string& id);

 private:
  std::shared_ptr<CommitLane> lane_;
  std::unique_lock<std::mutex> held_;
  std::shared_ptr<void> hive_lock_;
};

}  // namespace nilas::catalog
