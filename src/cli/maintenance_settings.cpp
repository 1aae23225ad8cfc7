#include <array>
#include <span>

#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

constexpr std::size_t runs_shown = 10;

json::value on_or_off(std::string_view text, std::string_view flag) {
  const std::string word = to_lower(trim(text));
  if (word != "on" && word != "off") refuse("{} must be on or off, not '{}'", flag, text);
  return word == "on";
}

json::value size(std::string_view text, std::string_view flag) {
  const std::string spelled = to_lower(trim(text));
  const std::size_t digits = std::min(spelled.find_first_not_of("0123456789"), spelled.size());
  const std::optional<std::int64_t> count = parse_integer(spelled.substr(0, digits));
  const std::string_view unit = trim(std::string_view(spelled).substr(digits));
  const std::size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmg").find(unit.front());
  const bool is_unit = power != std::string_view::npos && std::string_view("ib").ends_with(unit.substr(1));
  if (!is_unit || !count || *count > INT32_MAX)
    refuse("{} must be a size such as 128MiB or 1GiB, not '{}'", flag, text);
  return *count << (10 * (power + 1));
}

json::value number(std::string_view text, std::string_view flag) {
  const std::optional<std::int64_t> value = parse_integer(trim(text));
  if (!value) refuse("{} must be a whole number, not '{}'", flag, text);
  return *value;
}

json::value duration(std::string_view text, std::string_view flag) {
  return parse_duration(text, flag);
}

json::value word(std::string_view text, std::string_view /*flag*/) {
  return json::string(text);
}

/// A flag, the field that it sets, and how that is shown.
struct Setting {
  Option option;
  Column column;
  json::value (*parse)(std::string_view text, std::string_view flag);
};

constexpr auto table_settings = std::to_array<Setting>({
    {{"--compaction", "on or off"}, {"Compaction", "compaction", Shown::on_off}, on_or_off},
    {{"--target-file-size", "The size of compacted files, such as 256MiB"},
     {"Target file size", "targetFileBytes", Shown::bytes},
     size},
    {{"--strategy", "auto, binpack, sort or z-order"}, {"Strategy", "strategy"}, word},
    {{"--expiry", "on or off"}, {"Expiry", "expiry", Shown::on_off}, on_or_off},
    {{"--min-snapshots", "How many snapshots to keep, however old"}, {"Min snapshots", "minSnapshots"}, number},
    {{"--max-snapshot-age", "The age at which a snapshot expires, such as 12h or 7d"},
     {"Max snapshot age", "maxSnapshotAgeMs", Shown::duration},
     duration},
});

constexpr auto bucket_settings = std::to_array<Setting>({
    {{"--sweep", "on or off"}, {"Sweep", "sweep", Shown::on_off}, on_or_off},
    {{"--unreferenced", "How long a writer has to commit a file before the sweep marks it, such as 3d"},
     {"Unreferenced", "unreferencedMs", Shown::duration},
     duration},
    {{"--non-current", "How long a marked file stays readable before it is freed, such as 12h"},
     {"Non-current", "nonCurrentMs", Shown::duration},
     duration},
});

std::vector<Option> options_for(const Option& subject, std::span<const Setting> settings) {
  std::vector<Option> options{subject};
  for (const Setting& setting : settings) options.push_back(setting.option);
  return client_options(std::move(options));
}

/// Makes the changes that the flags ask for, if any, and prints the settings.
json::object change_and_print(const Arguments& arguments, const std::string& path, std::span<const Setting> settings) {
  json::object changes;
  std::vector<Column> columns{{"Table", "table"}, {"Bucket", "bucket"}};
  for (const auto& [option, column, parse] : settings) {
    if (arguments.has(option.name)) changes[column.field] = parse(arguments.value(option.name), option.name);
    columns.push_back(column);
  }
  Client client(arguments);
  json::object reply = changes.empty() ? client.get(path) : client.call("PATCH", path, changes);
  print_item(arguments, reply, columns);
  return reply;
}

/// Adds what people want to know of a run, as `when` and `result`.
json::object for_people(json::object run) {
  const bool ended = run.at("endedMs") != 0;
  const std::int64_t ms = run.at(ended ? "endedMs" : "startedMs").to_number<std::int64_t>();
  if (ms != 0) run["when"] = iso_time(ms);
  run["result"] = json::value(run.at(ended ? "summary" : "step"));
  if (run.at("dryRun") == true) run["state"] = fmt::format("{} (dry run)", run.at("state").as_string().c_str());
  return run;
}

void print_jobs(const Arguments& arguments, const json::array& jobs) {
  json::array rows;
  std::vector<std::string> notes;
  for (const json::value& job : jobs) {
    const json::value* last = job.as_object().if_contains("lastRun");
    json::object row = last != nullptr ? for_people(last->as_object()) : json::object{{"job", job.at("job")}};
    row["enabled"] = job.at("enabled");
    if (last != nullptr) notes.append_range(json_as<std::vector<std::string>>(last->at("notes"), "A run's notes"));
    rows.emplace_back(std::move(row));
  }
  print_line("");
  print_list(arguments, rows,
             {{"JOB", "job"},
              {"AUTOMATIC", "enabled", Shown::on_off},
              {"LAST RUN", "when", Shown::time},
              {"STATE", "state"},
              {"RESULT", "result"}},
             "");
  for (const std::string& note : notes) print_line("Note: " + note);
}

void table_maintenance(const Arguments& arguments) {
  const std::string table = api::admin::parse_entry_name(arguments.value("TABLE")).spelled();
  const json::object reply =
      change_and_print(arguments, target("/nilas/v1/tables", {table, "maintenance"}), table_settings);
  if (arguments.has("--json")) return;
  print_jobs(arguments, reply.at("jobs").as_array());
  json::array runs;
  for (const std::string_view list : {"current", "history"}) {
    for (const json::value& run : reply.at(list).as_array()) {
      if (runs.size() < runs_shown) runs.emplace_back(for_people(run.as_object()));
    }
  }
  if (runs.empty()) return;
  print_line("");
  print_list(arguments, runs,
             {{"RECENT RUNS", "when", Shown::time},
              {"JOB", "job"},
              {"ASKED BY", "requestedBy"},
              {"STATE", "state"},
              {"RESULT", "result"}},
             "");
}

void bucket_maintenance(const Arguments& arguments) {
  const std::string bucket = api::admin::parse_bucket_name(arguments.value("BUCKET"));
  change_and_print(arguments, target("/nilas/v1/buckets", {bucket, "maintenance"}), bucket_settings);
}

}  // namespace

CommandGroup table_maintenance_commands() {
  return {.noun = "table",
          .commands = {{"maintenance", "Show or set a table's maintenance, and see its recent runs",
                        options_for(table_argument, table_settings),
                        "nilas table maintenance lake.default.events\n"
                        "nilas table maintenance lake.default.events --compaction off\n"
                        "nilas table maintenance lake.default.events --max-snapshot-age 30d --min-snapshots 10",
                        table_maintenance}}};
}

CommandGroup bucket_maintenance_commands() {
  return {
      .noun = "bucket",
      .commands = {{"maintenance", "Show or set how the sweep frees the files of a bucket's tables",
                    options_for(bucket_argument, bucket_settings),
                    "nilas bucket maintenance lake\nnilas bucket maintenance lake --unreferenced 7d --non-current 12h",
                    bucket_maintenance}}};
}

}  // namespace nilas::cli
