#include "maintenance/agenda.h"

#include <algorithm>

#include "catalog/entry_rows.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t tables_per_transaction = 256;
constexpr std::int64_t compaction_wait_ms = 5 * second_ms;
constexpr std::int64_t expiry_wait_ms = 30 * second_ms;
constexpr std::int64_t first_retry_ms = minute_ms;
constexpr std::int64_t last_retry_ms = 6 * hour_ms;
/// A job that finds nothing to do takes at most this share of the time, however often the table changes.
constexpr std::int64_t idle_runs_share = 20;

using storage::Durability;

/// A small part of the time that it governs, so that nothing outlives that by much.
std::int64_t fraction_of(std::int64_t lifetime_ms, std::int64_t longest_ms) {
  return std::clamp(lifetime_ms / 24, second_ms, longest_ms);
}

std::int64_t wait_after_change(JobKind kind, const TableSettings& table, const BucketSettings& bucket) {
  if (kind == JobKind::compaction) return compaction_wait_ms;
  if (kind == JobKind::expiry) return fraction_of(table.max_snapshot_age_ms, expiry_wait_ms);
  return fraction_of(std::min(bucket.unreferenced_ms, bucket.non_current_ms), hour_ms);
}

std::int64_t pause_after(const Job& job, const Run& run, std::int64_t failures) {
  if (failures > 0) return std::min(first_retry_ms << std::min<std::int64_t>(failures - 1, 16), last_retry_ms);
  if (!run.outcome.changed) return std::min((run.ended_ms - run.started_ms) * idle_runs_share, hour_ms);
  // Each expiry is a commit, and on a busy table there is always one more snapshot to expire.
  return run.kind == JobKind::expiry ? fraction_of(job.settings.max_snapshot_age_ms, hour_ms) : 0;
}

void ensure_row(sql::Session& session, std::string_view table_id, JobKind kind) {
  session.execute("INSERT INTO maintenance_jobs VALUES (?1, ?2, NULL, 0, 0, 0, '') ON CONFLICT DO NOTHING",
                  {table_id, name_of(kind)});
}

/// Brings a job forward to `time_ms`, or as near as its pause allows.
void make_due(sql::Session& session, std::string_view table_id, JobKind kind, std::int64_t time_ms) {
  ensure_row(session, table_id, kind);
  session.execute(
      "UPDATE maintenance_jobs SET due_ms = CASE WHEN not_before_ms > ?3 THEN not_before_ms ELSE ?3 END "
      "WHERE entry = ?1 AND job = ?2 AND (due_ms IS NULL OR (due_ms > ?3 AND due_ms > not_before_ms))",
      {table_id, name_of(kind), time_ms});
}

void schedule_table(sql::Session& session, const std::string& table_id) {
  const std::optional<catalog::Entry> table = catalog::find_entry_by_id(session, table_id);
  if (!table || table->state != catalog::EntryState::live || table->kind != catalog::EntryKind::table) return;
  const TableSettings settings = table_settings(session, *table);
  const BucketSettings bucket = bucket_settings(session, table->name.bucket);
  for (const JobKind kind : {JobKind::compaction, JobKind::expiry, JobKind::sweep}) {
    if (is_enabled(kind, settings, bucket))
      make_due(session, table_id, kind, now_ms() + wait_after_change(kind, settings, bucket));
  }
}

void update_job(sql::Session& session, const Job& job, const Run& run) {
  ensure_row(session, run.table_id, run.kind);
  const sql::Parameter name = name_of(run.kind);
  const std::int64_t before = session
                                  .one("SELECT failures FROM maintenance_jobs WHERE entry = ?1 AND job = ?2",
                                       {run.table_id, name}, &sql::Row::integer)
                                  .value_or(0);
  const std::int64_t failures = run.state == RunState::failed ? before + 1 : 0;
  const std::int64_t not_before = run.ended_ms + pause_after(job, run, failures);
  session.execute(
      "UPDATE maintenance_jobs SET running = 0, failures = ?3, not_before_ms = ?4, last_run = ?5, "
      "due_ms = CASE WHEN due_ms < ?4 THEN ?4 ELSE due_ms END WHERE entry = ?1 AND job = ?2",
      {run.table_id, name, failures, not_before, to_text(run_json(run))});
  const std::optional<std::int64_t> again = failures > 0 ? not_before : run.outcome.again_at_ms;
  if (again && is_enabled(run.kind, job.settings, job.bucket)) make_due(session, run.table_id, run.kind, *again);
}

}  // namespace

bool is_enabled(JobKind kind, const TableSettings& table, const BucketSettings& bucket) {
  return (kind == JobKind::compaction && table.compaction) || (kind == JobKind::expiry && table.expiry) ||
         (kind == JobKind::sweep && bucket.sweep);
}

void schedule_changed_tables(catalog::Catalog& catalog) {
  const auto any_changed = [](sql::Session& session) { return session.exists("SELECT 1 FROM changed_tables LIMIT 1"); };
  bool more = catalog.store.read(any_changed);
  const auto schedule_some = [&](sql::Session& session) {
    const std::vector<std::string> ids = session.all(
        "DELETE FROM changed_tables WHERE entry IN (SELECT entry FROM changed_tables LIMIT ?1) RETURNING entry",
        {tables_per_transaction}, &sql::Row::text);
    for (const std::string& id : ids) schedule_table(session, id);
    more = std::ssize(ids) == tables_per_transaction;
  };
  while (more) catalog.store.write(schedule_some, Durability::lazy);
}

void reschedule_interrupted(catalog::Catalog& catalog) {
  catalog.store.write(
      [](sql::Session& session) {
        session.execute("UPDATE maintenance_jobs SET running = 0, due_ms = ?1 WHERE running = 1",
                        {now_ms() + compaction_wait_ms});
      },
      Durability::lazy);
}

std::vector<DueJob> due_jobs(catalog::Catalog& catalog, std::int64_t most) {
  return catalog.store.read([&](sql::Session& session) {
    return session.all("SELECT entry, job FROM maintenance_jobs WHERE due_ms <= ?1 ORDER BY due_ms LIMIT ?2",
                       {now_ms(), most}, [](sql::Row& row) { return DueJob{row.text(), parse_job_kind(row.text())}; });
  });
}

bool is_due(sql::Session& session, const DueJob& job) {
  return session.exists("SELECT 1 FROM maintenance_jobs WHERE entry = ?1 AND job = ?2 AND due_ms <= ?3",
                        {job.table_id, name_of(job.kind), now_ms()});
}

void begin_job(sql::Session& session, const DueJob& job) {
  session.execute("UPDATE maintenance_jobs SET running = 1, due_ms = NULL WHERE entry = ?1 AND job = ?2",
                  {job.table_id, name_of(job.kind)});
}

void reschedule_job(sql::Session& session, const DueJob& job) {
  session.execute("UPDATE maintenance_jobs SET running = 0, due_ms = ?3 WHERE entry = ?1 AND job = ?2",
                  {job.table_id, name_of(job.kind), now_ms()});
}

void skip_job(sql::Session& session, const DueJob& job) {
  session.execute("UPDATE maintenance_jobs SET running = 0 WHERE entry = ?1 AND job = ?2",
                  {job.table_id, name_of(job.kind)});
}

void finish_run(sql::Session& session, const Job& job, const Run& run) {
  if (!catalog::find_entry_by_id(session, run.table_id)) return;
  if (job.requested || run.outcome.changed || run.state == RunState::failed) store_run(session, run);
  if (!run.dry_run && run.kind != JobKind::reclaim) update_job(session, job, run);
}

}  // namespace nilas::maintenance
