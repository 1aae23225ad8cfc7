#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "iceberg/manifest/manifest_file.h"
#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// The snapshot that a manifest list is written for.
struct ListOwner {
  std::int64_t snapshot_id = 0;
  std::optional<std::int64_t> parent_id;
  /// Ignored in v1.
  std::int64_t sequence_number = 0;
  /// Ignored before v3.
  std::int64_t first_row_id = 0;
};

struct WrittenList {
  std::string bytes;
  /// For the snapshot's `added-rows`: how many row ids the list assigned.
  std::int64_t added_rows = 0;
};

/// Writes a manifest list in the table's format version. Manifests fresh from a `ManifestWriter` get the snapshot's
/// sequence number, and in v3 data manifests without a first row id get one. Throws `invalid` when a manifest lacks
/// the counts that v2 requires (rewrite it), or holds deletes in v1.
WrittenList write_manifest_list(const TableMetadata& table, const ListOwner& owner,
                                std::span<const ManifestFile> manifests);

}  // namespace nilas::iceberg
