#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/manifest/list_reader.h"
#include "iceberg/scan/delete_index.h"

/// Manifests in the form that scans work on, and that a cache can hold: none of it depends on a filter.
namespace nilas::iceberg {

/// The live files of a data manifest, with the metrics of some columns.
class DataManifest {
 public:
  struct Partition {
    std::vector<Value> values;
    /// From `partition_key`.
    std::string_view key;
    /// From `partition_fields_json`.
    std::string_view json;
  };

  struct File {
    /// From `open_file_json`.
    std::string_view json;
    std::string_view path;
    std::int64_t record_count;
    std::int64_t sequence_number;
    std::int64_t snapshot_id;
    /// Its place in `partitions`.
    std::uint32_t partition;
    EntryStatus status;
  };

  /// `columns` ascend. Throws `invalid` for a damaged manifest, and `too_large` when it would take too much memory.
  DataManifest(const TableMetadata& table, const ManifestFile& manifest, std::string_view bytes,
               std::vector<std::int32_t> columns);

  [[nodiscard]] const std::vector<File>& files() const { return files_; }
  [[nodiscard]] const std::vector<Partition>& partitions() const { return partitions_; }
  [[nodiscard]] const std::vector<std::int32_t>& columns() const { return columns_; }
  [[nodiscard]] FileStats stats_of(std::size_t file) const {
    return {.columns = columns_, .stats = std::span(stats_).subspan(file * columns_.size(), columns_.size())};
  }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  void add(const ManifestEntry& entry, std::uint32_t partition, std::string& scratch);

  TextArena text_;
  std::vector<std::int32_t> columns_;
  std::vector<Partition> partitions_;
  std::size_t partition_value_bytes_ = 0;
  std::vector<File> files_;
  std::vector<ColumnStats> stats_;
};

/// The live files of some delete manifests.
class DeleteFiles {
 public:
  /// Throws as `DataManifest` does.
  DeleteFiles(const TableMetadata& table, std::span<const ManifestFile* const> manifests, const ReadFile& read_file);

  [[nodiscard]] const DeleteIndex& index() const { return index_; }
  /// A file's whole object, by its number in the index.
  [[nodiscard]] std::string_view json(std::uint32_t number) const { return json_[number]; }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  DeleteIndex index_;
  TextArena text_;
  std::vector<std::string_view> json_;
};

}  // namespace nilas::iceberg
