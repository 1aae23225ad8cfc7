#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/encryption_key.h"
#include "iceberg/partition_spec.h"
#include "iceberg/schema.h"
#include "iceberg/snapshot.h"
#include "iceberg/snapshot_ref.h"
#include "iceberg/sort_order.h"
#include "iceberg/statistics_file.h"

namespace nilas::iceberg {

inline constexpr std::int32_t default_format_version = 2;
inline constexpr std::int32_t newest_format_version = 3;

/// How far Java lets a log run backwards, or ahead of `last_updated_ms`.
inline constexpr std::int64_t log_tolerance_ms = 60'000;

struct SnapshotLogEntry {
  std::int64_t timestamp_ms = 0;
  std::int64_t snapshot_id = 0;
};

struct MetadataLogEntry {
  std::int64_t timestamp_ms = 0;
  std::string file;
};

/// The contents of a table's metadata.json. A copy shares the schemas and snapshots. Whatever `parse_table_metadata`,
/// `new_table` and `apply` return has passed `validate`.
struct TableMetadata {
  std::int32_t format_version = default_format_version;
  /// Empty only in v1.
  std::string uuid;
  /// Without a trailing slash.
  std::string location;
  std::int64_t last_sequence_number = 0;
  std::int64_t last_updated_ms = 0;
  std::int32_t last_column_id = 0;
  std::int32_t last_partition_id = first_partition_field_id - 1;
  std::int64_t next_row_id = 0;

  std::int32_t current_schema_id = -1;
  std::vector<Schema> schemas;
  std::int32_t default_spec_id = -1;
  std::vector<PartitionSpec> specs;
  std::int32_t default_sort_order_id = -1;
  std::vector<SortOrder> sort_orders;
  StringMap properties;

  /// In the order in which they were added.
  std::vector<SnapshotPtr> snapshots;
  /// The current snapshot is that of `main`.
  std::map<std::string, SnapshotRef, std::less<>> refs;
  std::vector<SnapshotLogEntry> snapshot_log;
  std::vector<MetadataLogEntry> metadata_log;

  std::vector<StatisticsFile> statistics;
  std::vector<StatisticsFile> partition_statistics;
  std::vector<EncryptionKey> encryption_keys;
  json::object unknown_fields;

  /// Each searches its list, newest first, and gives null when the id is absent.
  [[nodiscard]] const Schema* find_schema(std::int32_t id) const;
  [[nodiscard]] const PartitionSpec* find_spec(std::int32_t id) const;
  [[nodiscard]] const SortOrder* find_sort_order(std::int32_t id) const;
  [[nodiscard]] const Snapshot* find_snapshot(std::int64_t id) const;

  [[nodiscard]] const Schema& current_schema() const;
  [[nodiscard]] const PartitionSpec& default_spec() const;
  [[nodiscard]] const SortOrder& default_sort_order() const;
  /// Null when there is no `main` branch.
  [[nodiscard]] const Snapshot* current_snapshot() const;
};

/// Reads format versions 1 to 3, with v1's older forms. Throws `invalid`.
TableMetadata parse_table_metadata(const json::value& value);

enum class SnapshotSelection : std::uint8_t { all, refs };

/// The text of metadata.json or, with `refs`, that text with only the snapshots that a branch or tag names.
std::string serialize(const TableMetadata& table, SnapshotSelection selection = SnapshotSelection::all);

/// Throws `invalid` for a format version that Nilas does not have.
void check_supported(std::int64_t format_version);

std::string without_trailing_slashes(std::string location);

/// Throws `invalid` unless the parts fit together so that Iceberg's Java library can load the table.
void validate(const TableMetadata& table);

/// Records in the metadata log of `next` the file that it replaces, and trims the log to the table's limit. Call it
/// once for each file written, after the last `apply`.
void supersede(TableMetadata& next, std::string previous_location, std::int64_t previous_last_updated_ms);

}  // namespace nilas::iceberg
