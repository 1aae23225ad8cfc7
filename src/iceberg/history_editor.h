#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "iceberg/keyed_list.h"
#include "iceberg/update.h"

namespace nilas::iceberg {

/// Applies one request's updates of the lists that grow with a table's history: snapshots, refs, statistics and keys.
/// Once it has indexed them, an update takes time by its own size only. Those lists are unusable until `finish`.
class HistoryEditor {
 public:
  HistoryEditor(TableMetadata& table, std::int64_t now_ms);

  /// Each returns whether it changed the table.
  bool apply(const AddSnapshot& update);
  bool apply(const RemoveSnapshots& update);
  bool apply(const SetSnapshotRef& update);
  bool apply(const RemoveSnapshotRef& update);
  bool apply(const SetStatistics& update) { return statistics_.set(update.file); }
  bool apply(const RemoveStatistics& update) { return statistics_.remove(update.snapshot_id); }
  bool apply(const SetPartitionStatistics& update) { return partition_statistics_.set(update.file); }
  bool apply(const RemovePartitionStatistics& update) { return partition_statistics_.remove(update.snapshot_id); }
  bool apply(const AddEncryptionKey& update) { return !keys_.contains(update.key.id) && keys_.set(update.key); }
  bool apply(const RemoveEncryptionKey& update) { return keys_.remove(update.key_id); }

  void finish();

 private:
  void advance_sequence_number(const Snapshot& snapshot);
  void advance_row_id(const Snapshot& snapshot);
  void log_current(const Snapshot& snapshot, bool is_added);
  void finish_log();

  TableMetadata* table_;
  std::int64_t now_ms_;
  /// Snapshots from this position on were added by this request. A removed one leaves a null.
  std::size_t first_added_;
  boost::unordered_flat_map<std::int64_t, std::size_t> positions_;
  /// Every name that each snapshot has had in this request, so some may have moved on.
  std::unordered_multimap<std::int64_t, std::string> ref_names_;
  std::unordered_set<std::int64_t> added_to_main_;
  std::vector<SnapshotLogEntry> new_log_;
  bool removed_any_ = false;
  KeyedList<StatisticsFile, &StatisticsFile::snapshot_id> statistics_;
  KeyedList<StatisticsFile, &StatisticsFile::snapshot_id> partition_statistics_;
  KeyedList<EncryptionKey, &EncryptionKey::id> keys_;
};

}  // namespace nilas::iceberg
