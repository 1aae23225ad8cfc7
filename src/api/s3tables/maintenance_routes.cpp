#include "api/admin/maintenance.h"
#include "api/s3tables/protocol.h"
#include "api/s3tables/resources.h"

namespace nilas::api::s3tables {
namespace {

using access::Privilege;

constexpr std::string_view compaction = "icebergCompaction";
constexpr std::string_view expiry = "icebergSnapshotManagement";
constexpr std::string_view sweep = "icebergUnreferencedFileRemoval";

/// Rounded up, since /nilas/v1 can set a part of a unit, and within the API's range.
std::int64_t in_units(std::int64_t value, std::int64_t unit) {
  return std::clamp<std::int64_t>((value / unit) + (value % unit > 0 ? 1 : 0), 1, INT32_MAX);
}

void add_job(json::object& configuration, std::string_view type, bool enabled, json::object settings) {
  configuration[type] = {{"status", enabled ? "enabled" : "disabled"},
                         {"settings", json::object{{type, std::move(settings)}}}};
}

/// The `value` of a request to configure one job. What it leaves out stays as it is.
class Change {
 public:
  Change(Call& call, std::string_view type) {
    JsonFields value(call.fields().at("value"), "the value");
    status_ = value.optional<std::string>("status");
    if (status_ && status_ != "enabled" && status_ != "disabled") refuse("The status must be enabled or disabled");
    for (const auto& [name, given] : value.optional<json::object>("settings").value_or(json::object())) {
      if (given.is_null()) continue;
      if (name != type) refuse("The settings are for {}, but the type is {}", std::string_view(name), type);
      settings_ = given;
    }
    call.detail = std::string(type) + ' ' + to_text(call.fields().at("value"));
  }

  [[nodiscard]] JsonFields settings() const { return {settings_, "the settings"}; }

  void merge_status(bool& enabled) const {
    if (status_) enabled = status_ == "enabled";
  }

  void merge(std::string_view name, std::int64_t unit, std::int64_t& setting) const {
    const std::optional<std::int32_t> count = settings().optional<std::int32_t>(name);
    if (count && *count < 1) refuse("{} must be at least 1", name);
    if (count) setting = *count * unit;
  }

 private:
  std::optional<std::string> status_;
  json::value settings_ = json::object();
};

http::Response get_table_configuration(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::describe});
  const maintenance::TableSettings settings = maintenance::table_settings(call.catalog, table);
  json::object configuration;
  add_job(configuration, compaction, settings.compaction,
          {{"targetFileSizeMB", in_units(settings.target_file_bytes, limits::mib)},
           {"strategy", name_of(settings.strategy)}});
  add_job(configuration, expiry, settings.expiry,
          {{"minSnapshotsToKeep", in_units(settings.min_snapshots, 1)},
           {"maxSnapshotAgeHours", in_units(settings.max_snapshot_age_ms, hour_ms)}});
  return json_response({{"tableARN", table_arn(call, table)}, {"configuration", std::move(configuration)}});
}

http::Response put_table_configuration(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::alter});
  const std::string type = call.capture("type");
  if (type != compaction && type != expiry) refuse("A table's maintenance type is {} or {}", compaction, expiry);
  const Change change(call, type);
  const auto strategy = change.settings().optional<std::string>("strategy").transform([&](const std::string& name) {
    return admin::strategy_for(call.catalog, table, name);
  });
  maintenance::change_settings(call.catalog, call.origin, table, [&](maintenance::TableSettings& settings) {
    if (type == compaction) {
      change.merge_status(settings.compaction);
      change.merge("targetFileSizeMB", limits::mib, settings.target_file_bytes);
      settings.strategy = strategy.value_or(settings.strategy);
    } else {
      change.merge_status(settings.expiry);
      change.merge("minSnapshotsToKeep", 1, settings.min_snapshots);
      change.merge("maxSnapshotAgeHours", hour_ms, settings.max_snapshot_age_ms);
    }
  });
  return no_content();
}

http::Response get_bucket_configuration(Call& call) {
  const catalog::Bucket bucket = visible_bucket(call);
  const maintenance::BucketSettings settings = maintenance::bucket_settings(call.catalog, bucket.name);
  json::object configuration;
  add_job(configuration, sweep, settings.sweep,
          {{"unreferencedDays", in_units(settings.unreferenced_ms, day_ms)},
           {"nonCurrentDays", in_units(settings.non_current_ms, day_ms)}});
  return json_response(
      {{"tableBucketARN", bucket_arn(call, bucket.name)}, {"configuration", std::move(configuration)}});
}

http::Response put_bucket_configuration(Call& call) {
  const catalog::Bucket bucket = named_bucket(call);
  call.require({Privilege::alter}, bucket.resource());
  if (call.capture("type") != sweep) refuse("A bucket's maintenance type is {}", sweep);
  const Change change(call, sweep);
  maintenance::change_settings(call.catalog, call.origin, bucket, [&](maintenance::BucketSettings& settings) {
    change.merge_status(settings.sweep);
    change.merge("unreferencedDays", day_ms, settings.unreferenced_ms);
    change.merge("nonCurrentDays", day_ms, settings.non_current_ms);
  });
  return no_content();
}

json::object status_of(const admin::AutomaticJob& job) {
  json::object status{{"status", "Not_Yet_Run"}};
  if (const std::optional<maintenance::Run>& run = job.status.last_run) {
    const bool failed = run->state == maintenance::RunState::failed;
    status["status"] = failed ? "Failed" : "Successful";
    status["lastRunTimestamp"] = iso_time(run->ended_ms);
    if (failed) status["failureMessage"] = run->outcome.summary;
  }
  if (!job.enabled) status["status"] = "Disabled";
  return status;
}

http::Response get_job_status(Call& call) {
  const catalog::Entry table = authorized_table(call, {Privilege::describe});
  const std::vector<admin::AutomaticJob> jobs = admin::automatic_jobs(call.catalog, table);
  const json::object status{
      {compaction, status_of(jobs.at(0))}, {expiry, status_of(jobs.at(1))}, {sweep, status_of(jobs.at(2))}};
  return json_response({{"tableARN", table_arn(call, table)}, {"status", status}});
}

}  // namespace

std::vector<Route> maintenance_routes() {
  return {
      {"GET", "/buckets/{arn}/maintenance", "GetTableBucketMaintenanceConfiguration", get_bucket_configuration},
      {"PUT", "/buckets/{arn}/maintenance/{type}", "PutTableBucketMaintenanceConfiguration", put_bucket_configuration},
      {"GET", "/tables/{arn}/{namespace}/{name}/maintenance", "GetTableMaintenanceConfiguration",
       get_table_configuration},
      {"PUT", "/tables/{arn}/{namespace}/{name}/maintenance/{type}", "PutTableMaintenanceConfiguration",
       put_table_configuration},
      {"GET", "/tables/{arn}/{namespace}/{name}/maintenance-job-status", "GetTableMaintenanceJobStatus",
       get_job_status},
  };
}

}  // namespace nilas::api::s3tables
