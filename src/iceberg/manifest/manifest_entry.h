#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "iceberg/values/value.h"

namespace nilas::iceberg {

enum class FileContent : std::uint8_t { data, position_deletes, equality_deletes };
enum class EntryStatus : std::uint8_t { existing, added, deleted };

/// The column of a position delete file that holds the paths of data files.
inline constexpr std::int32_t delete_path_field_id = 2'147'483'546;

/// Values by field id, in the file's order. A null map reads as empty, and an empty one is written as null.
template <typename T>
using ByColumn = std::vector<std::pair<std::int32_t, T>>;

template <typename T>
const T* find_column(const ByColumn<T>& values, std::int32_t field_id) {
  for (const auto& [id, value] : values) {
    if (id == field_id) return &value;
  }
  return nullptr;
}

/// Bounds are in the binary single-value form.
struct Metrics {
  ByColumn<std::int64_t> column_sizes;
  ByColumn<std::int64_t> value_counts;
  ByColumn<std::int64_t> null_value_counts;
  ByColumn<std::int64_t> nan_value_counts;
  ByColumn<std::string> lower_bounds;
  ByColumn<std::string> upper_bounds;

  bool operator==(const Metrics&) const = default;
};

/// A data file, a delete file or a deletion vector.
struct ContentFile {
  FileContent content = FileContent::data;
  std::string path;
  /// As it was written, in either case: "PARQUET", "avro", "PUFFIN".
  std::string format;
  /// One for each field of the manifest's spec.
  std::vector<Value> partition;
  std::int64_t record_count = 0;
  std::int64_t size_bytes = 0;
  Metrics metrics;
  std::optional<std::string> key_metadata;
  std::vector<std::int64_t> split_offsets;
  std::vector<std::int32_t> equality_ids;
  std::optional<std::int32_t> sort_order_id;
  std::optional<std::int64_t> first_row_id;
  std::optional<std::string> referenced_data_file;
  std::optional<std::int64_t> content_offset;
  std::optional<std::int64_t> content_size_bytes;

  [[nodiscard]] bool is_deletion_vector() const;
  /// The one data file that position deletes are for, by `referenced_data_file` or else by equal bounds of the path
  /// column; null when there may be several.
  [[nodiscard]] const std::string* sole_data_file() const;

  bool operator==(const ContentFile&) const = default;
};

/// The reader fills in what an entry inherits, so only a writer's entries lack these numbers, apart from
/// `file_sequence_number`, which early v2 writers did not keep.
struct ManifestEntry {
  EntryStatus status = EntryStatus::added;
  std::optional<std::int64_t> snapshot_id;
  /// The data sequence number.
  std::optional<std::int64_t> sequence_number;
  std::optional<std::int64_t> file_sequence_number;
  ContentFile file;

  [[nodiscard]] bool is_live() const { return status != EntryStatus::deleted; }

  bool operator==(const ManifestEntry&) const = default;
};

}  // namespace nilas::iceberg
