#include "maintenance/sweep/sweep.h"

#include <fmt/format.h>

#include "maintenance/live_table.h"
#include "maintenance/sweep/strays.h"

namespace nilas::maintenance {
namespace {

/// Left to itself, the sweep reads all of a busy table's manifests no more often than this: hourly by default.
/// In between it sees only to the metadata files.
std::int64_t proof_spacing_ms(const BucketSettings& bucket) {
  return std::min(bucket.non_current_ms / 24, hour_ms);
}

Outcome outcome_of(const Job& job, const Tally& tally) {
  Outcome outcome{.changed = tally.freed.files > 0 || tally.marked.files > 0, .again_at_ms = tally.next_ms};
  tally.count_into(outcome);
  outcome.summary = !outcome.changed ? "No file is due to be marked or freed."
                    : job.dry_run
                        ? fmt::format("Would free {} and mark {}.", tally.freed.spelled(), tally.marked.spelled())
                        : fmt::format("Freed {} and marked {}.", tally.freed.spelled(), tally.marked.spelled());
  if (tally.waiting.files > 0) {
    outcome.notes.push_back(fmt::format("Marked earlier and still readable: {}.", tally.waiting.spelled()));
  }
  if (tally.pending.files > 0) {
    outcome.notes.push_back(fmt::format("Left for writers that may yet commit: {}.", tally.pending.spelled()));
  }
  return outcome;
}

}  // namespace

Outcome sweep(const Job& job) {
  if (!has_table_metadata(job.table)) return {.summary = "The table has no metadata yet."};
  if (!job.requested && !job.bucket.sweep) return {.summary = "The sweep is switched off."};
  if (!gc_enabled(load_live(job).metadata->table())) {
    return {.summary = "Freed nothing: the table property gc.enabled is false."};
  }
  const std::int64_t began_ms = now_ms();
  const std::int64_t proved_ms = catalog::last_proof_ms(job.catalog, job.table);
  const std::int64_t proof_due_ms = proved_ms + proof_spacing_ms(job.bucket);
  const bool whole = job.requested || began_ms >= proof_due_ms || began_ms < proved_ms;

  const Waits waits{job.bucket.unreferenced_ms, job.bucket.non_current_ms};
  Proof proof(job, whole ? Roots::all : Roots::metadata_log);
  Tally tally;
  collect(job, proof, waits, tally);
  if (whole) {
    collect_strays(job, proof, waits, tally);
    if (!job.dry_run) catalog::record_proof(job.catalog, job.table, began_ms);
  } else {
    tally.come_back_at(proof_due_ms);
  }
  return outcome_of(job, tally);
}

}  // namespace nilas::maintenance
