#pragma once

#include "maintenance/job.h"

/// What maintenance has done to each table.
namespace nilas::maintenance {

/// `reclaim` runs only when it is asked for.
enum class JobKind : std::uint8_t { compaction, expiry, sweep, reclaim };
enum class RunState : std::uint8_t { queued, running, succeeded, failed };

std::string_view name_of(JobKind kind);
std::string_view name_of(RunState state);
/// Throws `invalid`.
JobKind parse_job_kind(std::string_view name);

struct Run {
  std::string id;
  std::string table_id;
  JobKind kind = JobKind::compaction;
  /// The user who asked for it; empty when it ran by itself.
  std::string requested_by;
  bool dry_run = false;
  RunState state = RunState::queued;
  std::int64_t started_ms = 0;
  std::int64_t ended_ms = 0;
  /// While it runs: what it is doing. `total` is 0 when that cannot be counted.
  std::string step;
  std::int64_t done = 0;
  std::int64_t total = 0;
  /// The summary of a run that failed says why.
  Outcome outcome;

  [[nodiscard]] bool ended() const { return state == RunState::succeeded || state == RunState::failed; }
};

/// As the store keeps it and /nilas/v1 gives it.
json::object run_json(const Run& run);
Run parse_run(std::string_view text);
/// From the next column of a row.
Run read_run(sql::Row& row);

/// Keeps a run that has ended, and drops the table's oldest past the limit. A step of the caller's transaction.
void store_run(sql::Session& session, const Run& run);
std::optional<Run> find_past_run(catalog::Catalog& catalog, std::string_view id);
/// Those that changed something, failed or were asked for, the latest first.
std::vector<Run> past_runs(catalog::Catalog& catalog, std::string_view table_id);

struct JobStatus {
  /// The latest real run, also one that found nothing to do.
  std::optional<Run> last_run;
  /// When it will look at the table next; nothing until the table changes.
  std::optional<std::int64_t> due_ms;
};

JobStatus job_status(catalog::Catalog& catalog, std::string_view table_id, JobKind kind);

}  // namespace nilas::maintenance
