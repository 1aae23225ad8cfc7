#pragma once

#include <functional>
#include <set>

#include "iceberg/table_metadata.h"

namespace nilas::maintenance {

/// What a snapshot's manifests need of the table's metadata.
struct ManifestNeeds {
  std::set<std::int32_t> spec_ids;
  /// An equality delete may name any column that the table ever had.
  bool has_deletes = false;
};

using ReadNeeds = std::function<const ManifestNeeds&(const iceberg::SnapshotPtr&)>;

struct UnusedDefinitions {
  std::vector<std::int32_t> schema_ids;
  std::vector<std::int32_t> spec_ids;
};

/// The schemas and partition specs that nothing needs once the snapshots `expired` are gone. A writer may still hold
/// one that is out of use, so it is given only if a snapshot from before `settled_ms` used a later one; and so the
/// highest id stays, and is never given out twice. `read_needs` is called no more than it must be.
UnusedDefinitions unused_definitions(const iceberg::TableMetadata& table, std::span<const std::int64_t> expired,
                                     std::int64_t settled_ms, const ReadNeeds& read_needs);

}  // namespace nilas::maintenance
