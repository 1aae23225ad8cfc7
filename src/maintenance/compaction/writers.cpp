#include "maintenance/compaction/writers.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/clock.h"
#include "iceberg/ancestry.h"
#include "iceberg/properties.h"

namespace nilas::maintenance {
namespace {

using iceberg::Snapshot;
using iceberg::TableMetadata;

constexpr std::size_t telling_snapshots = 200;
/// A branch or a staged snapshot that is older than this is taken to be abandoned, or never meant for publishing.
constexpr std::int64_t publication_window_ms = day_ms;

CommitKind classify(const Snapshot& snapshot) {
  const StringMap summary = snapshot.details().summary;
  const auto has_key_under = [&](std::string_view prefix) {
    const auto next = summary.lower_bound(prefix);
    return next != summary.end() && next->first.starts_with(prefix);
  };
  const auto counts = [&](std::string_view key) { return iceberg::integer_property(summary, key, 0) > 0; };
  const auto operation = summary.find("operation");
  if (operation == summary.end() || operation->second == "replace" || summary.contains("source-snapshot-id") ||
      summary.contains("published-wap-id")) {
    return CommitKind::other;
  }
  if (has_key_under("kafka.connect.")) return CommitKind::blind_reading_reply;
  // Flink's position deletes are for files of the same commit.
  if (operation->second == "append" || has_key_under("flink.")) return CommitKind::blind;
  const bool only_by_key =
      counts("added-equality-deletes") && !counts("deleted-data-files") && !counts("added-position-deletes");
  return only_by_key ? CommitKind::blind : CommitKind::row_level;
}

}  // namespace

CommitKind classify_commit(std::span<const iceberg::TableUpdate> updates) {
  std::optional<std::int64_t> head;
  for (const iceberg::TableUpdate& update : updates) {
    const auto* set = std::get_if<iceberg::SetSnapshotRef>(&update);
    if (set != nullptr && set->name == iceberg::main_branch) head = set->ref.snapshot_id;
  }
  for (const iceberg::TableUpdate& update : updates) {
    const auto* add = std::get_if<iceberg::AddSnapshot>(&update);
    if (add != nullptr && add->snapshot->id == head) return classify(*add->snapshot);
  }
  return CommitKind::other;
}

bool has_row_level_writers(const TableMetadata& table) {
  return std::ranges::any_of(
      table.snapshots | std::views::reverse | std::views::take(telling_snapshots),
      [](const iceberg::SnapshotPtr& snapshot) { return classify(*snapshot) == CommitKind::row_level; });
}

std::optional<std::string> pending_publication(const TableMetadata& table, std::int64_t now_ms) {
  const Snapshot* head = table.current_snapshot();
  if (head == nullptr) return std::nullopt;
  const auto is_recent = [&](std::int64_t time_ms) { return now_ms - time_ms < publication_window_ms; };
  for (const auto& [name, ref] : table.refs) {
    if (ref.kind != iceberg::RefKind::branch || name == iceberg::main_branch) continue;
    // When a branch was made is not recorded, so one that has no commit yet goes by the table's last change.
    const std::int64_t moved_ms =
        ref.snapshot_id == head->id ? table.last_updated_ms : table.find_snapshot(ref.snapshot_id)->timestamp_ms;
    if (is_recent(moved_ms) && descends_from(table, ref.snapshot_id, head->id)) {
      return fmt::format(
          "The branch {} builds on the head of main, and could not be fast-forwarded after a compaction.", name);
    }
  }
  for (const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    // One that has been current was rolled back, not staged.
    if (snapshot->parent_id == head->id && is_recent(snapshot->timestamp_ms) &&
        !std::ranges::contains(table.snapshot_log, snapshot->id, &iceberg::SnapshotLogEntry::snapshot_id)) {
      return fmt::format("The snapshot {} is staged on the head of main, and waits to be published.", snapshot->id);
    }
  }
  return std::nullopt;
}

}  // namespace nilas::maintenance
