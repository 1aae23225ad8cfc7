#include "maintenance/history.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t runs_kept_per_table = 100;
constexpr auto kind_names = std::to_array<std::string_view>({"compaction", "expiry", "sweep", "reclaim"});
constexpr auto state_names = std::to_array<std::string_view>({"queued", "running", "succeeded", "failed"});

}  // namespace

std::string_view name_of(JobKind kind) {
  return kind_names.at(std::to_underlying(kind));
}

std::string_view name_of(RunState state) {
  return state_names.at(std::to_underlying(state));
}

JobKind parse_job_kind(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) refuse("The job must be compaction, expiry, sweep or reclaim, not '{}'", name);
  return static_cast<JobKind>(found - kind_names.begin());
}

json::object run_json(const Run& run) {
  json::object counts;
  for (const auto& [name, count] : run.outcome.counts) counts[name] = count;
  return {{"id", run.id},
          {"tableId", run.table_id},
          {"job", name_of(run.kind)},
          {"requestedBy", run.requested_by},
          {"dryRun", run.dry_run},
          {"state", name_of(run.state)},
          {"startedMs", run.started_ms},
          {"endedMs", run.ended_ms},
          {"step", run.step},
          {"done", run.done},
          {"total", run.total},
          {"changed", run.outcome.changed},
          {"summary", run.outcome.summary},
          {"notes", to_json(run.outcome.notes)},
          {"counts", std::move(counts)}};
}

Run parse_run(std::string_view text) {
  const json::value value = parse_json(text, "A maintenance run");
  JsonFields fields(value, "a maintenance run");
  Run run{.id = fields.required<std::string>("id"),
          .table_id = fields.required<std::string>("tableId"),
          .kind = parse_job_kind(fields.required<std::string>("job")),
          .requested_by = fields.required<std::string>("requestedBy"),
          .dry_run = fields.required<bool>("dryRun"),
          .state = static_cast<RunState>(std::ranges::find(state_names, fields.required<std::string>("state")) -
                                         state_names.begin()),
          .started_ms = fields.required<std::int64_t>("startedMs"),
          .ended_ms = fields.required<std::int64_t>("endedMs"),
          .step = fields.required<std::string>("step"),
          .done = fields.required<std::int64_t>("done"),
          .total = fields.required<std::int64_t>("total"),
          .outcome = {.changed = fields.required<bool>("changed"),
                      .summary = fields.required<std::string>("summary"),
                      .notes = fields.required<std::vector<std::string>>("notes")}};
  for (const auto& [name, count] : fields.required<json::object>("counts")) {
    run.outcome.counts.emplace(name, json_as<std::int64_t>(count, "A count"));
  }
  return run;
}

Run read_run(sql::Row& row) {
  return parse_run(row.text());
}

void store_run(sql::Session& session, const Run& run) {
  session.execute("INSERT INTO maintenance_runs VALUES (?1, ?2, ?3, ?4)",
                  {run.id, run.table_id, run.ended_ms, to_text(run_json(run))});
  session.execute(
      "DELETE FROM maintenance_runs WHERE entry = ?1 AND id NOT IN "
      "(SELECT id FROM maintenance_runs WHERE entry = ?1 ORDER BY ended_ms DESC LIMIT ?2)",
      {run.table_id, runs_kept_per_table});
}

std::optional<Run> find_past_run(catalog::Catalog& catalog, std::string_view id) {
  return catalog.store.read([&](sql::Session& session) {
    return session.one("SELECT run FROM maintenance_runs WHERE id = ?1", {id}, read_run);
  });
}

std::vector<Run> past_runs(catalog::Catalog& catalog, std::string_view table_id) {
  return catalog.store.read([&](sql::Session& session) {
    return session.all("SELECT run FROM maintenance_runs WHERE entry = ?1 ORDER BY ended_ms DESC", {table_id},
                       read_run);
  });
}

JobStatus job_status(catalog::Catalog& catalog, std::string_view table_id, JobKind kind) {
  const auto read_status = [](sql::Row& row) {
    const std::string last = row.text();
    return JobStatus{last.empty() ? std::nullopt : std::optional(parse_run(last)), row.optional_integer()};
  };
  return catalog.store.read([&](sql::Session& session) {
    return session
        .one("SELECT last_run, due_ms FROM maintenance_jobs WHERE entry = ?1 AND job = ?2", {table_id, name_of(kind)},
             read_status)
        .value_or(JobStatus{});
  });
}

}  // namespace nilas::maintenance
