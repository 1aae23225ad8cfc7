#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/manifest/manifest_file.h"
#include "iceberg/partition_spec.h"

namespace nilas::iceberg {

/// The costly parts of an entry that the caller wants. By default, none: they are skipped and read as empty.
struct EntryParts {
  /// The manifest's spec, to have `ContentFile::partition`.
  const PartitionSpec* partition = nullptr;
  bool all_metrics = false;
  /// Otherwise, the columns whose metrics are wanted, in ascending order.
  std::span<const std::int32_t> metrics_of;
};

/// Calls `visit` with each entry of a manifest of any format version, deleted ones too, in order. Snapshot ids,
/// sequence numbers and first row ids are inherited from `manifest`. The entry is overwritten after each call, so
/// `visit` may change it or move from it. Throws `invalid`, naming the manifest, when `bytes` are not one; some entries
/// may have been visited by then. What `visit` throws passes through unchanged.
void read_manifest(std::string_view bytes, const ManifestFile& manifest, const EntryParts& parts,
                   const std::function<void(ManifestEntry&)>& visit);

}  // namespace nilas::iceberg
