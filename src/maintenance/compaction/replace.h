#pragma once

#include <set>
#include <unordered_set>

#include "iceberg/snapshot.h"
#include "maintenance/compaction/table_files.h"

/// Writes a `replace` snapshot: other files, or other manifests, for the same rows.
namespace nilas::maintenance {

struct Replacement {
  /// By `identity_of`.
  std::unordered_set<std::string> removed;
  /// The places of the manifests that hold them.
  std::set<std::size_t> touched_manifests;
  std::vector<LiveFile> added;
};

/// The places of the manifests that are small, and are at least `fewest` of one spec and content.
std::set<std::size_t> manifests_to_merge(const TableFiles& files, std::size_t fewest);

struct ReplaceSnapshot {
  iceberg::SnapshotPtr snapshot;
  StringMap summary;
};

/// Stores the manifests and the manifest list of a child of the current snapshot. Every removed file is listed as
/// deleted by it, which is how clients notice that a statement's input is gone. The touched manifests are rewritten,
/// and so merged.
ReplaceSnapshot write_replace_snapshot(catalog::Catalog& catalog, const TableFiles& files,
                                       const Replacement& replacement);

}  // namespace nilas::maintenance
