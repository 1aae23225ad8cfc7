#include "cli/data_commands.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/wording.h"
#include "cli/client.h"
#include "cli/local_installation.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "recovery/backup.h"
#include "recovery/check.h"
#include "recovery/rebuild.h"

namespace nilas::cli {
namespace {

/// Gives `work` a progress bar.
template <typename Work>
auto with_progress(std::string_view label, const Work& work) {
  ProgressBar bar;
  return work([&](std::int64_t done, std::int64_t total) { bar.show(label, done, total); });
}

std::string extent(std::int64_t tables, std::int64_t files, std::int64_t bytes) {
  return fmt::format("{} with {} ({})", counted(tables, "table"), counted(files, "file"), spell_bytes(bytes));
}

void print_findings(const Arguments& arguments, std::string_view heading, const json::array& findings) {
  if (arguments.has("--json")) return;
  for (const json::value& each : findings) {
    const std::string_view table = each.at("table").as_string();
    print_line(fmt::format("{}{}{}: {}", heading, table.empty() ? "" : " ", table,
                           std::string_view(each.at("problem").as_string())));
  }
}

/// Prints `result`, and then fails if it has any damage.
void finish(const Arguments& arguments, const json::object& result, const std::string& sentence) {
  const json::array& damage = result.at("damage").as_array();
  print_findings(arguments, "Damaged", damage);
  print_result(arguments, result, damage.empty() ? sentence + " Nothing is damaged." : sentence);
  if (!damage.empty()) fail(ErrorKind::corrupt, "Found {}", counted(std::ssize(damage), "fault"));
}

void run_check(const Arguments& arguments, const std::function<json::object(const std::string& place)>& take_step) {
  std::map<std::string, std::int64_t> sums{{"tables", 0}, {"files", 0}, {"bytes", 0}, {"totalBytes", 0}};
  json::array damage;
  with_progress("Checking", [&](const recovery::Progress& progress) {
    for (std::optional<std::string> place = ""; place;) {
      progress(sums["bytes"], sums["totalBytes"]);
      const json::value step = take_step(*place);
      JsonFields fields(step, "a step of the check");
      for (auto& [name, sum] : sums) sum += fields.optional<std::int64_t>(name).value_or(0);
      for (const json::value& found : fields.elements("damage")) {
        if (!std::ranges::contains(damage, found)) damage.push_back(found);
      }
      place = fields.optional<std::string>("next");
    }
  });
  finish(arguments,
         {{"tables", sums["tables"]}, {"files", sums["files"]}, {"bytes", sums["bytes"]}, {"damage", damage}},
         fmt::format("Checked {}.", extent(sums["tables"], sums["files"], sums["bytes"])));
}

void check_data(const Arguments& arguments) {
  if (named_endpoint(arguments)) {
    Client client(arguments);
    run_check(arguments,
              [&](const std::string& place) { return client.get(target("/nilas/v1/check", {}, {{"from", place}})); });
  } else {
    LocalInstallation local(arguments);
    run_check(arguments,
              [&](const std::string& place) { return step_json(recovery::check_from(local.catalog(), place)); });
  }
}

void report_copy(const Arguments& arguments, const std::string& folder, const recovery::Mirrored& copy) {
  std::string sentence = fmt::format("{} holds {}, of which {} ({}) had to be copied.", folder,
                                     extent(copy.tables, copy.files, copy.bytes), counted(copy.copied_files, "file"),
                                     spell_bytes(copy.copied_bytes));
  if (!storage::Folder(folder).open_file(storage::master_key_name)) {
    sentence += " It lacks the master key: access keys work with it only under the same NILAS_MASTER_KEY.";
  }
  finish(arguments,
         {{"tables", copy.tables},
          {"files", copy.files},
          {"bytes", copy.bytes},
          {"copiedFiles", copy.copied_files},
          {"copiedBytes", copy.copied_bytes},
          {"damage", findings_json(copy.damage)}},
         sentence);
}

void back_up_data(const Arguments& arguments) {
  LocalInstallation local(arguments);
  const std::string& folder = arguments.value("FOLDER");
  report_copy(arguments, folder, with_progress("Backing up", [&](const recovery::Progress& progress) {
                return recovery::back_up(local.catalog(), local.folder(), folder, progress);
              }));
}

void restore_data(const Arguments& arguments) {
  const std::string folder = data_directory_of(arguments);
  report_copy(arguments, folder, with_progress("Restoring", [&](const recovery::Progress& progress) {
                return recovery::restore(arguments.value("BACKUP"), folder, progress);
              }));
}

void rebuild_data(const Arguments& arguments) {
  const storage::DataDirectory data(open_own_installation(arguments).path());
  const recovery::Rebuilt rebuilt = with_progress(
      "Reading storage", [&](const recovery::Progress& progress) { return recovery::rebuild(data, progress); });
  print_findings(arguments, "Look at", findings_json(rebuilt.problems));
  print_findings(arguments, "Unproven", findings_json(rebuilt.unproven));
  print_result(
      arguments,
      {{"tables", rebuilt.tables},
       {"files", rebuilt.files},
       {"bytes", rebuilt.bytes},
       {"unproven", findings_json(rebuilt.unproven)},
       {"problems", findings_json(rebuilt.problems)}},
      fmt::format("Found {}. Users, grants, tags and settings were not in storage: make them again. Expiry and "
                  "the sweep are off until you switch them on.",
                  extent(rebuilt.tables, rebuilt.files, rebuilt.bytes)));
}

}  // namespace

CommandGroup data_commands() {
  constexpr Option json_option{"--json", "Print JSON, for scripts", Takes::nothing};
  return {"data",
          "Check, back up and repair the data directory",
          {{"check", "Verify every checksum and reference, and name what is damaged", client_options(),
            "nilas data check\nnilas data check --data /mnt/backup/nilas", check_data},
           {"backup",
            "Copy all that is new to a backup folder, whether or not the server is running",
            {{"FOLDER", "A new folder, or an earlier backup of this server", Takes::required_value},
             data_option,
             json_option},
            "nilas data backup /mnt/backup/nilas",
            back_up_data},
           {"restore",
            "Make a new data directory from a backup",
            {{"BACKUP", "The backup's folder", Takes::required_value}, data_option, json_option},
            "nilas data restore /mnt/backup/nilas --data /srv/nilas",
            restore_data},
           {"rebuild",
            "Find the tables in storage again, when catalog.db is lost",
            {data_option, json_option},
            "nilas data rebuild --data /srv/nilas",
            rebuild_data}}};
}

}  // namespace nilas::cli
