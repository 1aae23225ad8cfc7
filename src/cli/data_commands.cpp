#include "cli/data_commands.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/wording.h"
#include "catalog/uploads.h"
#include "cli/client.h"
#include "cli/local_installation.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "cli/stores.h"
#include "maintenance/agenda.h"
#include "recovery/backup.h"
#include "recovery/check.h"
#include "recovery/move.h"
#include "recovery/pairing.h"
#include "recovery/rebuild.h"
#include "storage/postgres/store.h"
#include "storage/s3/store.h"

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

json::object mirrored_json(const recovery::Mirrored& copy) {
  return {{"tables", copy.tables},
          {"files", copy.files},
          {"bytes", copy.bytes},
          {"copiedFiles", copy.copied_files},
          {"copiedBytes", copy.copied_bytes},
          {"damage", findings_json(copy.damage)}};
}

void report_copy(const Arguments& arguments, const std::string& folder, const recovery::Mirrored& copy) {
  std::string sentence = fmt::format("{} holds {}, of which {} ({}) had to be copied.", folder,
                                     extent(copy.tables, copy.files, copy.bytes), counted(copy.copied_files, "file"),
                                     spell_bytes(copy.copied_bytes));
  if (!storage::Folder(folder).open_file(storage::master_key_name)) {
    sentence += " It lacks the master key: access keys work with it only under the same NILAS_MASTER_KEY.";
  }
  finish(arguments, mirrored_json(copy), sentence);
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
  const BackEnds back_ends = back_ends_of(arguments);
  if (back_ends.postgres_url)
    refuse(
        "A rebuild makes a SQLite store. Leave out --catalog and NILAS_CATALOG, and afterwards run 'nilas data move'.");
  const storage::DataDirectory data(back_ends.s3 ? data_directory_of(arguments)
                                                 : open_own_installation(arguments).path());
  check_back_ends(data.folder(), back_ends);
  remember_back_ends(data.folder(), back_ends);
  const auto service = back_ends.s3 ? std::make_unique<storage::S3ObjectStore>(*back_ends.s3) : nullptr;
  const recovery::Rebuilt rebuilt = with_progress("Reading storage", [&](const recovery::Progress& progress) {
    return recovery::rebuild(data, progress, service.get());
  });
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

void move_data(const Arguments& arguments) {
  const BackEnds to = back_ends_of(arguments);
  if (!to.any()) refuse("Say where to: --catalog postgresql://..., --storage s3://..., or both");
  const storage::DataDirectory data(open_own_installation(arguments).path());
  const BackEnds from{.s3 = is_used_with_s3(data.folder()) ? to.s3 : std::nullopt};
  check_back_ends(data.folder(), from);
  if (!data.has_catalog()) refuse("{} has no catalog store to move", data.folder().path());
  const auto database = to.postgres_url ? std::make_unique<storage::PostgresStore>(*to.postgres_url) : nullptr;
  if (database) database->check_is_unused();

  Stores stores(data, {.back_ends = from});
  // Their parts are not copied, and their clients have long given up.
  catalog::abort_stale_uploads(stores.catalog, INT64_MAX);
  maintenance::reschedule_interrupted(stores.catalog);
  recovery::Mirrored moved;
  if (to.s3 && !from.s3) {
    storage::S3ObjectStore target(*to.s3);
    moved = with_progress("Moving", [&](const recovery::Progress& progress) {
      return recovery::copy_objects(stores.catalog, target, progress);
    });
  } else if (!to.s3) {
    recovery::claim_objects(*stores.rows, *stores.objects);
  }
  if (moved.damage.empty()) {
    if (database) database->fill_from(data.catalog_file());
    remember_back_ends(data.folder(), to);
  }
  finish(arguments, mirrored_json(moved),
         !moved.damage.empty()
             ? "Nothing has moved. Restore the damaged files, or free their tables, and run this again."
             : fmt::format("Moved, having copied {} ({}). From now on, serve with the same flags{}. The old data stays "
                           "in {} until you delete it.",
                           counted(moved.copied_files, "file"), spell_bytes(moved.copied_bytes),
                           database ? ", and give every server the master key in NILAS_MASTER_KEY" : "",
                           data.folder().path()));
}

}  // namespace

CommandGroup data_commands() {
  constexpr Option json_option{"--json", "Print JSON, for scripts", Takes::nothing};
  return {
      "data",
      "Check, back up, repair and move the data",
      {{"check", "Verify every checksum and reference, and name what is damaged", back_end_options(client_options()),
        "nilas data check\nnilas data check --data /mnt/backup/nilas", check_data},
       {"backup", "Copy all that is new to a backup folder, whether or not the server is running",
        back_end_options({{"FOLDER", "A new folder, or an earlier backup of this server", Takes::required_value},
                          data_option,
                          json_option}),
        "nilas data backup /mnt/backup/nilas", back_up_data},
       {"restore",
        "Make a new data directory from a backup",
        {{"BACKUP", "The backup's folder", Takes::required_value}, data_option, json_option},
        "nilas data restore /mnt/backup/nilas --data /srv/nilas",
        restore_data},
       {"rebuild", "Find the tables in storage again, when catalog.db is lost",
        back_end_options({data_option, json_option}), "nilas data rebuild --data /srv/nilas", rebuild_data},
       {"move", "Take a stopped installation to PostgreSQL and S3; run it again to resume",
        back_end_options({data_option, json_option}),
        "nilas data move --catalog postgresql://nilas@db/nilas --storage s3://tables/nilas", move_data}}};
}

}  // namespace nilas::cli
