#pragma once

#include "maintenance/history.h"

/// When each table's jobs are due. It is kept in the catalog store, so a crash forgets nothing, and a table that does
/// not change has nothing on it.
namespace nilas::maintenance {

struct DueJob {
  std::string table_id;
  JobKind kind = JobKind::compaction;
};

/// Whether the settings let a job run by itself.
bool is_enabled(JobKind kind, const TableSettings& table, const BucketSettings& bucket);

/// Makes the jobs of tables that have changed due, each after a wait that lets changes gather.
void schedule_changed_tables(catalog::Catalog& catalog);
/// Makes the jobs that a stopped process was running due again. Only before any starts, and with no other server.
void reschedule_interrupted(catalog::Catalog& catalog);

/// Those that have waited longest come first.
std::vector<DueJob> due_jobs(catalog::Catalog& catalog, std::int64_t most);

// The rest are steps of the caller's transaction.

/// Another server may have begun it since it was found.
bool is_due(sql::Session& session, const DueJob& job);
/// From here on, a change makes the job due anew.
void begin_job(sql::Session& session, const DueJob& job);
/// For a job that was begun by a server that has gone.
void reschedule_job(sql::Session& session, const DueJob& job);
/// For a job that was begun and turned out not to apply.
void skip_job(sql::Session& session, const DueJob& job);
/// Records a run that has ended, and when its job may run again: after a pause or, if it failed, a growing one.
void finish_run(sql::Session& session, const Job& job, const Run& run);

}  // namespace nilas::maintenance
