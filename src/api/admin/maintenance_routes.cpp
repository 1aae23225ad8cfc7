#include "api/admin/maintenance.h"
#include "api/admin/names.h"
#include "api/admin/protocol.h"
#include "catalog/entry_rows.h"
#include "catalog/visibility.h"
#include "maintenance/scheduler.h"

namespace nilas::api::admin {
namespace {

using access::Privilege;
using maintenance::JobKind;

template <typename Setting>
void merge(JsonFields& fields, std::string_view name, Setting& setting) {
  setting = fields.optional<Setting>(name).value_or(setting);
}

/// A misspelt `dryRun` or setting must not pass for an absent one.
void refuse_unread(const JsonFields& fields) {
  if (const json::object rest = fields.unread(); !rest.empty()) {
    refuse("This call has no field '{}'", std::string_view(rest.begin()->key()));
  }
}

json::array runs_json(const std::vector<maintenance::Run>& runs) {
  json::array list;
  for (const maintenance::Run& run : runs) list.emplace_back(run_json(run));
  return list;
}

http::Response describe(Call& call, const catalog::Entry& table, const maintenance::TableSettings& settings) {
  json::array jobs;
  for (const auto& [kind, enabled, status] : automatic_jobs(call.catalog, table)) {
    json::object job{{"job", name_of(kind)}, {"enabled", enabled}};
    if (status.last_run) job["lastRun"] = run_json(*status.last_run);
    if (status.due_ms && enabled) job["dueMs"] = *status.due_ms;
    jobs.emplace_back(std::move(job));
  }
  // Read before the history, so that a run which ends meanwhile is in one of the two at least.
  const json::array current = runs_json(call.services.scheduler.current_runs(table.id));
  return json_response({{"table", table.name.spelled()},
                        {"compaction", settings.compaction},
                        {"targetFileBytes", settings.target_file_bytes},
                        {"strategy", name_of(settings.strategy)},
                        {"expiry", settings.expiry},
                        {"minSnapshots", settings.min_snapshots},
                        {"maxSnapshotAgeMs", settings.max_snapshot_age_ms},
                        {"jobs", std::move(jobs)},
                        {"current", current},
                        {"history", runs_json(maintenance::past_runs(call.catalog, table.id))}});
}

http::Response get_table_maintenance(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::describe});
  return describe(call, table, maintenance::table_settings(call.catalog, table));
}

http::Response change_table_maintenance(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::alter});
  JsonFields fields = call.fields();
  const auto strategy = fields.optional<std::string>("strategy").transform([&](const std::string& name) {
    return strategy_for(call.catalog, table, name);
  });
  call.detail = to_text(call.json());
  const auto change = [&](maintenance::TableSettings& settings) {
    settings.strategy = strategy.value_or(settings.strategy);
    merge(fields, "compaction", settings.compaction);
    merge(fields, "targetFileBytes", settings.target_file_bytes);
    merge(fields, "expiry", settings.expiry);
    merge(fields, "minSnapshots", settings.min_snapshots);
    merge(fields, "maxSnapshotAgeMs", settings.max_snapshot_age_ms);
    refuse_unread(fields);
  };
  return describe(call, table, maintenance::change_settings(call.catalog, call.origin, table, change));
}

http::Response describe(const catalog::Bucket& bucket, const maintenance::BucketSettings& settings) {
  return json_response({{"bucket", bucket.name},
                        {"sweep", settings.sweep},
                        {"unreferencedMs", settings.unreferenced_ms},
                        {"nonCurrentMs", settings.non_current_ms}});
}

http::Response get_bucket_maintenance(Call& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog, call.capture("bucket"));
  call.subject = bucket.name;
  catalog::Visibility(call.catalog, call.caller).require(bucket.resource());
  return describe(bucket, maintenance::bucket_settings(call.catalog, bucket.name));
}

http::Response change_bucket_maintenance(Call& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog, call.capture("bucket"));
  call.require({Privilege::alter}, bucket.resource());
  JsonFields fields = call.fields();
  call.detail = to_text(call.json());
  const auto change = [&](maintenance::BucketSettings& settings) {
    merge(fields, "sweep", settings.sweep);
    merge(fields, "unreferencedMs", settings.unreferenced_ms);
    merge(fields, "nonCurrentMs", settings.non_current_ms);
    refuse_unread(fields);
  };
  return describe(bucket, maintenance::change_settings(call.catalog, call.origin, bucket, change));
}

/// Compaction changes no row and loses nothing. The other jobs run against a setting that only `alter` may change.
access::Privileges needed_for(JobKind kind) {
  if (kind == JobKind::compaction) return {Privilege::update};
  return kind == JobKind::reclaim ? access::Privileges{Privilege::alter, Privilege::drop}
                                  : access::Privileges{Privilege::alter};
}

http::Response start_run(Call& call) {
  JsonFields fields = call.fields();
  const JobKind kind = maintenance::parse_job_kind(fields.required<std::string>("job"));
  const bool dry_run = fields.optional<bool>("dryRun").value_or(false);
  refuse_unread(fields);
  const catalog::Entry table = authorized_table(call, needed_for(kind));
  call.detail = name_of(kind);
  return json_response(run_json(call.services.scheduler.request(call.origin, table, kind, dry_run)), 202);
}

http::Response get_run(Call& call) {
  const std::string id = call.capture("id");
  const std::int64_t wait_ms = std::min(call.count("waitMs").value_or(0), limits::run_wait_seconds * second_ms);
  std::optional<maintenance::Run> run = call.services.scheduler.find_run(id);
  const auto table = run ? catalog::find_entry_by_id(call.catalog, run->table_id) : std::nullopt;
  if (run && table) {
    call.require({Privilege::describe}, table->resource());
    run = call.services.scheduler.find_run(id, wait_ms);
  }
  if (!run || !table) {
    fail(ErrorKind::not_found, "No maintenance run has the id {}. One that is under way ends with the server.", id);
  }
  return json_response(run_json(*run));
}

}  // namespace

std::vector<Route> maintenance_routes() {
  return {
      {"GET", "/nilas/v1/tables/{table}/maintenance", "GetTableMaintenance", get_table_maintenance},
      {"PATCH", "/nilas/v1/tables/{table}/maintenance", "ChangeTableMaintenance", change_table_maintenance},
      {"GET", "/nilas/v1/buckets/{bucket}/maintenance", "GetBucketMaintenance", get_bucket_maintenance},
      {"PATCH", "/nilas/v1/buckets/{bucket}/maintenance", "ChangeBucketMaintenance", change_bucket_maintenance},
      {"POST", "/nilas/v1/tables/{table}/runs", "StartRun", start_run},
      {"GET", "/nilas/v1/runs/{id}", "GetRun", get_run},
  };
}

}  // namespace nilas::api::admin
