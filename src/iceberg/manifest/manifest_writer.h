#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/avro/container.h"
#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/manifest/manifest_file.h"
#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// The sequence number of a manifest that no manifest list has taken yet.
inline constexpr std::int64_t unassigned_sequence_number = -1;

struct WrittenManifest {
  std::string bytes;
  /// For `write_manifest_list`, which assigns its sequence numbers and first row id.
  ManifestFile file;
};

/// Builds one manifest in memory, in the table's format version and with its `write.manifest.compression-codec`.
class ManifestWriter {
 public:
  /// `snapshot_id` is the snapshot that will add the manifest. Throws `invalid` for a spec that the table lacks.
  ManifestWriter(const TableMetadata& table, std::int32_t spec_id, ManifestContent content, std::int64_t snapshot_id);

  /// Writes the entry as it is. An added one may leave its numbers to inheritance; an existing or deleted one keeps
  /// those that it was read with, and a deleted one's snapshot id is that of the snapshot that deletes it. Throws
  /// `invalid`, and writes nothing, for an entry that this manifest cannot hold.
  void add(const ManifestEntry& entry);

  /// About how large the file is so far.
  [[nodiscard]] std::size_t size() const { return file_.size(); }
  WrittenManifest finish(std::string path) &&;

 private:
  struct FieldRange {
    bool has_null = false;
    bool has_nan = false;
    Value lower;
    Value upper;
  };

  void check(const ManifestEntry& entry) const;
  void summarize(const ManifestEntry& entry);

  std::int32_t format_version_;
  ManifestFile manifest_;
  std::vector<Type> partition_types_;
  std::vector<FieldRange> ranges_;
  avro::FileWriter file_;
};

}  // namespace nilas::iceberg
