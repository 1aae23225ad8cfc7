#pragma once

#include "base/limits.h"
#include "base/lru_cache.h"

namespace nilas::iceberg {

class DataManifest;
class DeleteFiles;
struct ScannedManifests;

/// What scans have decoded, for all tables. Its sources are immutable, so nothing in it goes stale. Thread-safe.
struct ScanCache {
  LruCache<ScannedManifests> lists{limits::manifest_list_cache_bytes};
  LruCache<DataManifest> manifests{limits::manifest_cache_bytes};
  /// Apart from the manifests, so that a large scan cannot push out the deletes that each of its pages needs.
  LruCache<DeleteFiles> deletes{limits::delete_cache_bytes};
};

}  // namespace nilas::iceberg
