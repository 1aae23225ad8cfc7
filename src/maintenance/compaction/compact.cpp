#include "maintenance/compaction/compact.h"

#include <fmt/format.h>

#include "base/wording.h"
#include "iceberg/properties.h"
#include "maintenance/compaction/reconcile.h"
#include "maintenance/compaction/traffic.h"
#include "maintenance/compaction/writers.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {
namespace {

/// How many small manifests of a kind are merged along with a rewrite, and how many are worth a commit of their own.
constexpr std::size_t manifests_merged_in_passing = 5;
constexpr std::size_t manifests_worth_a_commit = 50;
/// How often a run that was asked for starts again because writers overtook it.
constexpr int most_setbacks = 3;
constexpr std::int64_t publication_retry_ms = 10 * minute_ms;

/// One plan, rewrite and commit.
struct Round {
  std::map<std::string, std::int64_t> counts;
  std::vector<std::string> notes;
  bool changed = false;
  bool partial = false;
  bool overtaken = false;
  /// Why nothing could be done.
  std::optional<std::string> obstacle;
  bool waits_for_publication = false;
};

/// Whether the table has a snapshot that a compaction may follow; if not, the round says why.
bool may_commit(const iceberg::TableMetadata& table, Round& round) {
  round.obstacle = pending_publication(table, now_ms());
  round.waits_for_publication = round.obstacle.has_value();
  if (table.current_snapshot() == nullptr) round.obstacle = "The table has no data.";
  return !round.obstacle;
}

std::map<std::string, std::int64_t> counts_of(const StringMap& summary) {
  const auto count = [&](std::string_view name) { return iceberg::integer_property(summary, name, 0); };
  return {{"removedDataFiles", count("deleted-data-files")},     {"addedDataFiles", count("added-data-files")},
          {"removedDeleteFiles", count("removed-delete-files")}, {"addedDeleteFiles", count("added-delete-files")},
          {"removedBytes", count("removed-files-size")},         {"addedBytes", count("added-files-size")},
          {"removedManifests", count("manifests-replaced")},     {"addedManifests", count("manifests-created")}};
}

std::string summarize(std::map<std::string, std::int64_t> counts, bool dry_run) {
  const std::string inputs =
      fmt::format("{} ({})", counted(counts["removedDataFiles"], "data file"), spell_bytes(counts["removedBytes"]));
  const std::string deletes = counted(counts["removedDeleteFiles"], "delete file");
  const std::string manifests = counted(counts["removedManifests"], "manifest");
  if (dry_run) return fmt::format("Would rewrite {}, apply {} and merge {}.", inputs, deletes, manifests);
  return fmt::format("Rewrote {} into {} ({}), removed {}, and merged {} into {}.", inputs, counts["addedDataFiles"],
                     spell_bytes(counts["addedBytes"]), deletes, manifests, counts["addedManifests"]);
}

/// Holds the table's turn, so that no writer of this server can overtake it. Nothing when there was nothing to commit.
std::optional<catalog::Loaded> commit(const Job& job, const Worker& worker, const Rewrite& rewrite, Round& round) {
  const catalog::TableTurn turn(job.catalog, job.table.id);
  std::optional<catalog::Loaded> committed;
  catalog::until_published([&] {
    catalog::Loaded table = load_live(job);
    if (!may_commit(table.metadata->table(), round)) return true;
    const TableFiles now(job, table);
    auto [replacement, discarded] = reconcile(job, worker, rewrite, now);
    round.overtaken = discarded > 0;
    const std::size_t fewest = replacement.removed.empty() ? manifests_worth_a_commit : manifests_merged_in_passing;
    replacement.touched_manifests.merge(manifests_to_merge(now, job.requested ? 2 : fewest));
    if (replacement.touched_manifests.empty()) return true;

    const ReplaceSnapshot written = write_replace_snapshot(job.catalog, now, replacement);
    iceberg::SnapshotRef main = now.metadata().refs.find(iceberg::main_branch)->second;
    main.snapshot_id = written.snapshot->id;
    const std::string branch(iceberg::main_branch);
    catalog::TableDraft next(job.catalog, table.entry);
    next.apply({table.entry,
                {iceberg::AssertRefSnapshotId{branch, now.head().id}},
                {iceberg::AddSnapshot{written.snapshot}, iceberg::SetSnapshotRef{branch, main}}});
    catalog::Draft draft = std::move(next).finish();
    const std::map<std::string, std::int64_t> counts = counts_of(written.summary);
    round.changed = catalog::publish(job.catalog, {&draft, 1}, [&](sql::Session& session) {
      audit_commit(session, table.entry, "CompactTable", summarize(counts, false));
    });
    if (round.changed) {
      round.counts = counts;
      committed = {std::move(draft.entry), std::move(draft.metadata)};
    }
    return round.changed;
  });
  return committed;
}

/// The paths of the inputs, within the table.
std::set<std::string, std::less<>> input_paths(const Job& job, const CompactionPlan& plan) {
  std::set<std::string, std::less<>> paths;
  for (const FileGroup& group : plan.groups) {
    for (const RewriteInput& input : group.inputs) paths.emplace(job.table.path_of(input.entry.file.path).value_or(""));
  }
  return paths;
}

/// Plans a rewrite, or gives nothing when there is none to do. The round gets what a dry run reports.
std::optional<Rewrite> plan_round(const Job& job, Round& round) {
  const catalog::Loaded start = load_live(job);
  if (!may_commit(start.metadata->table(), round)) return std::nullopt;
  round.obstacle = why_not_rewritable(start.metadata->table());
  if (round.obstacle) return std::nullopt;

  const TableFiles files(job, start);
  CompactionPlan plan = plan_compaction(job, files);
  round.notes = plan.notes;
  round.partial = plan.partial;
  const std::size_t manifests = manifests_to_merge(files, job.requested ? 2 : manifests_worth_a_commit).size();
  // With nothing else to do, a run that was asked for still drops delete files that apply to nothing.
  if (plan.groups.empty() && manifests == 0 && (!job.requested || files.deletes().empty())) return std::nullopt;
  if (!job.dry_run) return Rewrite{start, std::move(plan)};

  round.changed = !plan.groups.empty() || manifests > 0;
  round.counts["removedManifests"] = static_cast<std::int64_t>(manifests);
  std::unordered_set<std::string> deletes;
  for (const FileGroup& group : plan.groups) {
    round.counts["removedDataFiles"] += std::ssize(group.inputs);
    for (const RewriteInput& input : group.inputs) round.counts["removedBytes"] += input.entry.file.size_bytes;
    for (const iceberg::ManifestEntry& entry : group.deletes) deletes.insert(identity_of(entry.file));
  }
  round.counts["removedDeleteFiles"] = std::ssize(deletes);
  return std::nullopt;
}

Round run_round(const Job& job, const Worker& worker, Traffic& traffic, const std::function<void()>& waiting) {
  Round round;
  std::optional<Rewrite> rewrite = plan_round(job, round);
  if (!rewrite) return round;
  Traffic::Watch watch(traffic, rewrite->start, input_paths(job, rewrite->plan));
  if (!rewrite->plan.groups.empty())
    rewrite->results = worker.rewrite(job, rewrite->start, rewrite->plan.groups, rewrite->plan.options);
  for (const RewrittenGroup& result : rewrite->results) {
    if (result.left_alone) round.notes.push_back(*result.left_alone);
    if (result.left_out) round.notes.push_back(*result.left_out);
  }
  if (!job.requested) {
    job.progress("Waiting for a moment between statements", 0, 0);
    waiting();
    watch.wait(job.stop);
  }
  check_not_stopped(job);
  job.progress("Committing", 0, 0);
  if (std::optional<catalog::Loaded> table = commit(job, worker, *rewrite, round)) watch.committed(std::move(*table));
  return round;
}

}  // namespace

Outcome compact(const Job& job, const Worker& worker, Traffic& traffic, const std::function<void()>& waiting) {
  Outcome outcome;
  Round round;
  for (int setbacks = 0; setbacks <= most_setbacks;) {
    round = run_round(job, worker, traffic, waiting);
    outcome.changed = outcome.changed || round.changed;
    for (const auto& [name, count] : round.counts) outcome.counts[name] += count;
    if (!job.requested || job.dry_run || !(round.overtaken || (round.partial && round.changed))) break;
    if (round.overtaken) ++setbacks;
  }
  outcome.notes = std::move(round.notes);
  if (round.overtaken)
    outcome.notes.emplace_back(
        "Some files were replaced by a writer during the rewrite, so their groups were not committed.");
  if (round.overtaken) outcome.again_at_ms = now_ms();
  if (round.waits_for_publication) outcome.again_at_ms = now_ms() + publication_retry_ms;
  if (outcome.changed) {
    outcome.summary = summarize(outcome.counts, job.dry_run);
  } else {
    outcome.summary =
        round.obstacle.value_or(job.requested ? "Nothing to compact." : "Nothing is worth compacting yet.");
  }
  return outcome;
}

}  // namespace nilas::maintenance
