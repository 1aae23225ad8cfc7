#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/scan/delete_index.h"
#include "maintenance/job.h"

namespace nilas::maintenance {

/// A live entry of a manifest, with its partition but without column statistics.
struct LiveFile {
  iceberg::ManifestEntry entry;
  std::int32_t spec_id = 0;
  /// Its place in the manifest list.
  std::size_t manifest = 0;
};

/// Tells one file from another: several deletion vectors can share a path.
std::string identity_of(const iceberg::ContentFile& file);

/// The files of a table's current snapshot, which must exist. Delete files are held; data files are streamed.
class TableFiles {
 public:
  TableFiles(const Job& job, catalog::Loaded table);

  [[nodiscard]] const catalog::Loaded& table() const { return table_; }
  [[nodiscard]] const iceberg::TableMetadata& metadata() const { return table_.metadata->table(); }
  [[nodiscard]] const iceberg::Snapshot& head() const { return *metadata().current_snapshot(); }
  [[nodiscard]] const std::vector<iceberg::ManifestFile>& manifests() const { return manifests_; }
  [[nodiscard]] const std::vector<LiveFile>& deletes() const { return deletes_; }

  /// Visits the live files of one manifest, if it holds data.
  void each_data_file(std::size_t manifest, const std::function<void(LiveFile&)>& visit) const;
  /// Visits the live entries of any manifest, whole.
  void each_whole_entry(std::size_t manifest, const std::function<void(iceberg::ManifestEntry&)>& visit) const;

  /// The places in `deletes` of those that apply to a data file. Column bounds are not consulted: a writer's wrong
  /// bound must not bring a deleted row back for good.
  [[nodiscard]] std::vector<std::uint32_t> deletes_for(const LiveFile& data) const;

 private:
  void read(std::size_t manifest, iceberg::EntryParts parts, const std::function<void(LiveFile&)>& visit) const;

  const Job& job_;
  catalog::Loaded table_;
  std::vector<iceberg::ManifestFile> manifests_;
  std::vector<LiveFile> deletes_;
  iceberg::DeleteIndex index_;
};

}  // namespace nilas::maintenance
