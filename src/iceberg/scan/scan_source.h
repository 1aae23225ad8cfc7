#pragma once

#include <memory>
#include <span>
#include <string>
#include <unordered_set>

#include "iceberg/scan/decoded_manifest.h"
#include "iceberg/scan/scan.h"
#include "iceberg/scan/scan_cache.h"

namespace nilas::iceberg {

/// The manifests of a scan, before its filter. Their order is fixed, since a `ScanRange` counts in it.
struct ScannedManifests {
  std::vector<ManifestFile> data;
  std::vector<ManifestFile> deletes;
  /// In an incremental scan, the snapshots whose added files count.
  std::unordered_set<std::int64_t> appends;
};

/// One table's manifests, decoded, from the cache or else through `read_file`. Calls throw what reading them does.
struct ScanSource {
  const TableMetadata& table;
  /// Keeps this table's cache entries from every other's, so no client may be able to choose it.
  std::string table_id;
  ReadFile read_file;
  ScanCache& cache;

  [[nodiscard]] std::shared_ptr<const ScannedManifests> manifests(const Scan& scan) const;
  [[nodiscard]] std::shared_ptr<const DeleteFiles> deletes(std::span<const ManifestFile* const> manifests) const;

  struct Data {
    std::shared_ptr<const DataManifest> manifest;
    bool was_cached;
  };
  /// With the metrics of at least `columns`, which ascend.
  [[nodiscard]] Data data(const ManifestFile& manifest, std::span<const std::int32_t> columns) const;
};

}  // namespace nilas::iceberg
