#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "iceberg/table_metadata.h"
#include "iceberg/view_metadata.h"

namespace nilas::iceberg {

/// In place of the id of a schema, spec, order or view version: the last one that the same request added.
inline constexpr std::int32_t last_added = -1;

// For tables and views.
struct AssignUuid {
  std::string uuid;
};
struct UpgradeFormatVersion {
  std::int32_t format_version = 0;
};
struct AddSchema {
  Schema schema;
};
struct SetLocation {
  std::string location;
};
struct SetProperties {
  StringMap updates;
};
struct RemoveProperties {
  std::vector<std::string> removals;
};

// For tables.
struct SetCurrentSchema {
  std::int32_t schema_id = last_added;
};
struct RemoveSchemas {
  std::vector<std::int32_t> schema_ids;
};
struct AddSpec {
  PartitionSpec spec;
};
struct SetDefaultSpec {
  std::int32_t spec_id = last_added;
};
struct RemovePartitionSpecs {
  std::vector<std::int32_t> spec_ids;
};
struct AddSortOrder {
  SortOrder order;
};
struct SetDefaultSortOrder {
  std::int32_t order_id = last_added;
};
struct AddSnapshot {
  SnapshotPtr snapshot;
};
struct RemoveSnapshots {
  std::vector<std::int64_t> snapshot_ids;
};
struct SetSnapshotRef {
  std::string name;
  SnapshotRef ref;
};
struct RemoveSnapshotRef {
  std::string name;
};
struct SetStatistics {
  StatisticsFile file;
};
struct RemoveStatistics {
  std::int64_t snapshot_id = 0;
};
struct SetPartitionStatistics {
  StatisticsFile file;
};
struct RemovePartitionStatistics {
  std::int64_t snapshot_id = 0;
};
struct AddEncryptionKey {
  EncryptionKey key;
};
struct RemoveEncryptionKey {
  std::string key_id;
};

// For views.
struct AddViewVersion {
  ViewVersion version;
};
struct SetCurrentViewVersion {
  std::int32_t version_id = last_added;
};

using TableUpdate =
    std::variant<AssignUuid, UpgradeFormatVersion, AddSchema, SetLocation, SetProperties, RemoveProperties,
                 SetCurrentSchema, RemoveSchemas, AddSpec, SetDefaultSpec, RemovePartitionSpecs, AddSortOrder,
                 SetDefaultSortOrder, AddSnapshot, RemoveSnapshots, SetSnapshotRef, RemoveSnapshotRef, SetStatistics,
                 RemoveStatistics, SetPartitionStatistics, RemovePartitionStatistics, AddEncryptionKey,
                 RemoveEncryptionKey>;

using ViewUpdate = std::variant<AssignUuid, UpgradeFormatVersion, AddSchema, SetLocation, SetProperties,
                                RemoveProperties, AddViewVersion, SetCurrentViewVersion>;

/// Each reads the `updates` array of a commit request. Throws `invalid`.
std::vector<TableUpdate> parse_table_updates(const json::array& updates);
std::vector<ViewUpdate> parse_view_updates(const json::array& updates);

/// The metadata after one request's updates, or nothing when they have no effect. `base` is null for a commit that
/// creates its table, which always has an effect. The metadata log is left to `supersede`.
/// Throws `commit_failed` for a snapshot with a stale sequence number or row id, else `invalid`.
std::optional<TableMetadata> apply(const TableMetadata* base, std::span<const TableUpdate> updates,
                                   std::int64_t now_ms);

/// The view after one request's updates, or nothing when they have no effect. Throws `invalid`.
std::optional<ViewMetadata> apply(const ViewMetadata& base, std::span<const ViewUpdate> updates, std::int64_t now_ms);

}  // namespace nilas::iceberg
