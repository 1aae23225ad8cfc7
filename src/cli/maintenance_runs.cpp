#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/output.h"
#include "cli/progress_bar.h"

namespace nilas::cli {
namespace {

json::object wait_for(Client& client, json::object run) {
  ProgressBar bar;
  const std::string path = target("/nilas/v1/runs", {std::string(run.at("id").as_string())},
                                  {{"waitMs", bar.is_visible() ? "200" : "10000"}});
  while (run.at("state") == "queued" || run.at("state") == "running") {
    bar.show(run.at(run.at("step") == "" ? "state" : "step").as_string(), run.at("done").to_number<std::int64_t>(),
             run.at("total").to_number<std::int64_t>());
    run = client.get(path);
  }
  return run;
}

void run_job(const Arguments& arguments, std::string_view job) {
  const std::string table = api::admin::parse_entry_name(arguments.value("TABLE")).spelled();
  const bool dry_run = arguments.has("--dry-run");
  Client client(arguments);
  if (job == "reclaim" && !dry_run) {
    // A wrong name fails before the question.
    client.get(target("/nilas/v1/tables", {table, "maintenance"}));
    confirm(arguments, fmt::format("Free all the history of {} for good? Time travel and rollback to it end, and "
                                   "queries that are reading it may fail.",
                                   table));
  }
  const json::object run = wait_for(
      client, client.call("POST", target("/nilas/v1/tables", {table, "runs"}), {{"job", job}, {"dryRun", dry_run}}));
  const std::string_view summary = run.at("summary").as_string();
  const bool failed = run.at("state") == "failed";
  if (!failed || arguments.has("--json")) print_result(arguments, run, summary);
  if (failed) fail(ErrorKind::internal, "The {} of {} failed: {}", job, table, summary);
  if (arguments.has("--json")) return;
  for (const json::value& note : run.at("notes").as_array()) print_line("Note: " + std::string(note.as_string()));
  if (dry_run) print_line("This was a dry run: nothing was changed.");
}

}  // namespace

CommandGroup run_commands() {
  constexpr Option dry_run{"--dry-run", "Say what it would do, and change nothing", Takes::nothing};
  const std::vector<Option> options = client_options({table_argument, dry_run});
  return {
      .noun = "table",
      .commands = {
          {"compact", "Rewrite a table into the fewest files, with no deletes, and wait for that", options,
           "nilas table compact lake.default.events\nnilas table compact lake.default.events --dry-run",
           [](const Arguments& arguments) { run_job(arguments, "compaction"); }},
          {"expire", "Remove the snapshots that are past their retention, and wait for that", options,
           "nilas table expire lake.default.events --dry-run",
           [](const Arguments& arguments) { run_job(arguments, "expiry"); }},
          {"sweep", "Mark the files that nothing refers to and free those whose time is up, and wait for that", options,
           "nilas table sweep lake.default.events", [](const Arguments& arguments) { run_job(arguments, "sweep"); }},
          {"reclaim", "Free all of a table's history at once, for a full disk or an erasure",
           client_options({table_argument, dry_run, yes_option}),
           "nilas table reclaim lake.default.events --dry-run\nnilas table reclaim lake.default.events --yes",
           [](const Arguments& arguments) { run_job(arguments, "reclaim"); }},
      }};
}

}  // namespace nilas::cli
