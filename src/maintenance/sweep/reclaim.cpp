#include "maintenance/sweep/reclaim.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/wording.h"
#include "maintenance/expiry/removal.h"
#include "maintenance/expiry/retention.h"
#include "maintenance/live_table.h"
#include "maintenance/sweep/strays.h"

namespace nilas::maintenance {
namespace {

/// A table that has been sent no uncommitted file for this long has no statement under way.
constexpr std::int64_t quiet_ms = hour_ms;
constexpr std::size_t most_refs_named = 20;

/// A statement that is under way may have sent its first file long ago, and a streaming writer that is down commits
/// its checkpoint's files when it comes back. Either has the bucket's whole time.
Waits waits_for(const Job& job, const iceberg::TableMetadata& table, MarkReader& marks) {
  const bool streams = std::ranges::any_of(
      table.snapshots, [&](const iceberg::SnapshotPtr& snapshot) { return !marks.of(snapshot).writers.empty(); });
  const bool busy = catalog::last_pending_upload_ms(job.catalog, job.table) + quiet_ms > now_ms();
  return {.upload_ms = streams || busy ? job.bucket.unreferenced_ms : std::min(job.bucket.unreferenced_ms, quiet_ms)};
}

ExpiryPlan drop_history(const Job& job, MarkReader& marks) {
  ExpiryPlan plan;
  commit_removal(job, "ReclaimHistory", [&](const iceberg::TableMetadata& table) -> Removal {
    if (!gc_enabled(table)) refuse("Nothing can be reclaimed while the table property gc.enabled is false");
    plan = plan_to_drop_history(table, marks);
    if (plan.snapshot_ids.empty() && table.metadata_log.empty()) return {};
    return {.updates = {iceberg::RemoveSnapshots{plan.snapshot_ids}},
            .clears_log = true,
            .detail = fmt::format("Expired {}.", counted(std::ssize(plan.snapshot_ids), "snapshot"))};
  });
  return plan;
}

/// Dropping the history takes a new metadata file. If there is no room for one, what needs no commit goes first.
ExpiryPlan drop_history_making_room(const Job& job, MarkReader& marks, const Waits& waits, Tally& tally) {
  try {
    return drop_history(job, marks);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::disk_full) throw;
  }
  Proof proof(job, Roots::all_but_metadata_log);
  Tally first;
  collect(job, proof, waits, first);
  tally.freed = first.freed;
  return drop_history(job, marks);
}

void note_what_stays(const Job& job, const Proof& proof, const Tally& tally, std::vector<std::string>& notes) {
  const catalog::Loaded loaded = load_live(job);
  const iceberg::TableMetadata& table = loaded.metadata->table();
  const iceberg::Snapshot* current = table.current_snapshot();
  std::vector<std::string> holders;
  for (const auto& [name, ref] : table.refs) {
    if (current != nullptr && ref.snapshot_id == current->id) continue;
    holders.push_back(fmt::format("the {} '{}'", iceberg::kind_name(ref.kind), printable(name)));
  }
  if (holders.size() > most_refs_named) {
    holders[most_refs_named] = fmt::format("and {} more", holders.size() - most_refs_named);
    holders.resize(most_refs_named + 1);
  }
  if (!holders.empty()) notes.push_back(fmt::format("Other versions of the data stay for {}.", join(holders, ", ")));
  if (proof.delete_entries() > 0) {
    notes.emplace_back(
        "Rows that delete files hide are still in the data files. Compact the table, then reclaim again.");
  }
  if (proof.removed_entries() > 0) {
    notes.push_back(
        fmt::format("Manifests still hold the names, partition values and column bounds of {} until "
                    "later commits replace them.",
                    counted(proof.removed_entries(), "removed file")));
  }
  if (tally.pending.files > 0) {
    notes.push_back(fmt::format("Left for writers that may yet commit: {}.", tally.pending.spelled()));
  }
}

}  // namespace

Outcome reclaim(const Job& job) {
  if (!has_table_metadata(job.table)) return {.summary = "The table has no metadata yet."};
  MarkReader marks;
  const catalog::Loaded before = load_live(job);
  const iceberg::TableMetadata& table = before.metadata->table();
  // Before the commit, which may remove the last sign of a streaming writer.
  const Waits first_waits = waits_for(job, table, marks);
  Tally tally;
  ExpiryPlan plan = drop_history_making_room(job, marks, first_waits, tally);

  Proof proof(job, job.dry_run ? Roots::refs : Roots::all);
  const Waits waits = waits_for(job, table, marks);
  collect(job, proof, waits, tally);
  collect_strays(job, proof, waits, tally);
  const std::int64_t expired = std::ssize(plan.snapshot_ids);
  if (job.dry_run && (expired > 0 || !table.metadata_log.empty())) {
    tally.freed.add(std::ssize(before.metadata->text()));
  }

  Outcome outcome{
      .changed = expired > 0 || tally.freed.files > 0,
      .summary = fmt::format("{} {} and {} {}.", job.dry_run ? "Would expire" : "Expired", counted(expired, "snapshot"),
                             job.dry_run ? "free" : "freed", tally.freed.spelled()),
      .notes = std::move(plan.notes),
      .counts = {{"expiredSnapshots", expired}}};
  tally.count_into(outcome);
  note_what_stays(job, proof, tally, outcome.notes);
  return outcome;
}

}  // namespace nilas::maintenance
