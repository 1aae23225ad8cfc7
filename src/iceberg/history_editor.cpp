#include "iceberg/history_editor.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "iceberg/id_list.h"

namespace nilas::iceberg {
namespace {

constexpr std::int64_t highest_long = std::numeric_limits<std::int64_t>::max();

}  // namespace

HistoryEditor::HistoryEditor(TableMetadata& table, std::int64_t now_ms)
    : table_(&table),
      now_ms_(now_ms),
      first_added_(table.snapshots.size()),
      positions_(table.snapshots.size() + 1),
      statistics_(table.statistics),
      partition_statistics_(table.partition_statistics),
      keys_(table.encryption_keys) {
  for (std::size_t position = 0; const SnapshotPtr& snapshot : table.snapshots) positions_[snapshot->id] = position++;
  for (const auto& [name, ref] : table.refs) ref_names_.emplace(ref.snapshot_id, name);
}

bool HistoryEditor::apply(const AddSnapshot& update) {
  const Snapshot& snapshot = *update.snapshot;
  if (!positions_.emplace(snapshot.id, table_->snapshots.size()).second) {
    refuse("Snapshot already exists for id: {}", snapshot.id);
  }
  if (table_->format_version >= 2) advance_sequence_number(snapshot);
  if (table_->format_version >= 3) advance_row_id(snapshot);
  if (table_->format_version == 1 && snapshot.sequence_number != 0) {
    refuse("Sequence number must be 0 in v1: {}", snapshot.sequence_number);
  }
  if (table_->format_version >= 2 && snapshot.details().manifest_list.empty()) {
    refuse("Snapshot {} needs a 'manifest-list' in format v{}", snapshot.id, table_->format_version);
  }
  table_->snapshots.push_back(update.snapshot);
  return true;
}

void HistoryEditor::advance_sequence_number(const Snapshot& snapshot) {
  // A snapshot without a parent replaces the table, and may race with another that does.
  if (snapshot.parent_id && snapshot.sequence_number <= table_->last_sequence_number) {
    fail(ErrorKind::commit_failed, "Cannot add snapshot with sequence number {} older than last sequence number {}",
         snapshot.sequence_number, table_->last_sequence_number);
  }
  if (snapshot.sequence_number == highest_long)
    refuse("Cannot add a snapshot: the next sequence number would overflow");
  table_->last_sequence_number = std::max(table_->last_sequence_number, snapshot.sequence_number);
}

void HistoryEditor::advance_row_id(const Snapshot& snapshot) {
  if (!snapshot.first_row_id) refuse("Cannot add a snapshot: format v3 needs its 'first-row-id'");
  const std::int64_t first = *snapshot.first_row_id;
  const std::int64_t added = snapshot.added_rows.value_or(0);
  if (first < table_->next_row_id) {
    fail(ErrorKind::commit_failed, "Cannot add a snapshot, first-row-id is behind table next-row-id: {} < {}", first,
         table_->next_row_id);
  }
  if (added > highest_long - first) refuse("Cannot add a snapshot: the next row id would overflow");
  table_->next_row_id = first + added;
}

bool HistoryEditor::apply(const RemoveSnapshots& update) {
  bool changed = false;
  for (const std::int64_t id : update.snapshot_ids) {
    const auto found = positions_.find(id);
    if (found == positions_.end()) continue;
    table_->snapshots[found->second] = nullptr;
    positions_.erase(found);
    statistics_.remove(id);
    partition_statistics_.remove(id);
    const auto [first, last] = ref_names_.equal_range(id);
    for (auto name = first; name != last; ++name) {
      const auto ref = table_->refs.find(name->second);
      if (ref != table_->refs.end() && ref->second.snapshot_id == id) table_->refs.erase(ref);
    }
    ref_names_.erase(first, last);
    changed = removed_any_ = true;
  }
  return changed;
}

bool HistoryEditor::apply(const SetSnapshotRef& update) {
  const std::int64_t id = update.ref.snapshot_id;
  const auto position = positions_.find(id);
  if (position == positions_.end()) refuse("Cannot set {} to unknown snapshot: {}", update.name, id);
  const auto [entry, is_new] = table_->refs.try_emplace(update.name, update.ref);
  if (!is_new && entry->second == update.ref) return false;
  entry->second = update.ref;
  ref_names_.emplace(id, update.name);
  if (update.name == main_branch) log_current(*table_->snapshots[position->second], position->second >= first_added_);
  return true;
}

bool HistoryEditor::apply(const RemoveSnapshotRef& update) {
  return table_->refs.erase(update.name) > 0;
}

// The log never runs far ahead, or backwards: after one commit from a client with a wrong clock, Java would refuse to
// commit to the table, or to load it.
void HistoryEditor::log_current(const Snapshot& snapshot, bool is_added) {
  if (is_added) added_to_main_.insert(snapshot.id);
  const bool is_plausible = snapshot.timestamp_ms <= now_ms_ + log_tolerance_ms;
  new_log_.push_back(
      {.timestamp_ms = is_added && is_plausible ? snapshot.timestamp_ms : now_ms_, .snapshot_id = snapshot.id});
}

void HistoryEditor::finish_log() {
  std::vector<SnapshotLogEntry>& log = table_->snapshot_log;
  std::int64_t latest_ms = log.empty() ? 0 : log.back().timestamp_ms;
  const auto is_gone = [&](const SnapshotLogEntry& entry) { return !positions_.contains(entry.snapshot_id); };
  if (removed_any_) erase_through_last(log, is_gone);

  // No reader ever saw the snapshots that this request both added and moved past.
  const auto main = table_->refs.find(main_branch);
  if (main != table_->refs.end()) added_to_main_.erase(main->second.snapshot_id);
  for (const SnapshotLogEntry& entry : new_log_) {
    if (is_gone(entry)) {
      log.clear();
    } else if (!added_to_main_.contains(entry.snapshot_id)) {
      latest_ms = std::max(latest_ms, entry.timestamp_ms);
      log.push_back({.timestamp_ms = latest_ms, .snapshot_id = entry.snapshot_id});
    }
  }
}

void HistoryEditor::finish() {
  finish_log();
  if (removed_any_) std::erase(table_->snapshots, nullptr);
  statistics_.finish();
  partition_statistics_.finish();
  keys_.finish();
}

}  // namespace nilas::iceberg
