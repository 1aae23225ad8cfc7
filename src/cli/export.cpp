#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/limits.h"
#include "base/version.h"
#include "catalog/warehouse/versions.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/copy_report.h"
#include "cli/output.h"
#include "storage/folder.h"

namespace nilas::cli {
namespace {

/// Says which table an export that has not finished is of.
constexpr const char* unfinished_name = ".unfinished-export";

/// Gives whether it resumes an export.
bool claim_folder(migration::Files& files, const std::string& folder, const std::string& identity) {
  const std::string mark = fmt::format("{}/{}", folder, unfinished_name);
  if (files.size_of(mark) && files.read(mark, limits::mib) == identity) return true;
  if (std::filesystem::exists(folder) && (!std::filesystem::is_directory(folder) || !std::filesystem::is_empty(folder)))
    refuse("{} is not empty. Choose a new or empty folder.", folder);
  files.write(mark, identity);
  return false;
}

void export_table(const Arguments& arguments) {
  const catalog::EntryName name = api::admin::parse_entry_name(arguments.value("TABLE"));
  const std::optional<std::string> path = migration::local_path(arguments.value("FOLDER"));
  if (!path || path->empty()) refuse("The folder must be on this machine, and '{}' is not", arguments.value("FOLDER"));
  const std::string folder = iceberg::without_trailing_slashes(std::filesystem::absolute(*path).lexically_normal());

  Client client(arguments);
  const json::object loaded =
      client.get(target("/v1", {name.bucket, "namespaces", catalog::joined(name.levels), "tables", name.name}));
  const iceberg::TableMetadata table = iceberg::parse_table_metadata(loaded.at("metadata"));
  migration::Files files(client.storage());
  const bool resumes =
      claim_folder(files, folder, fmt::format("{} {} {} {}\n", table.uuid, table.location, folder, version()));
  ProgressBar bar;
  migration::TableCopy copy(files, files, {table.location, "file://" + folder}, resumes,
                            show_progress(bar, name.spelled()));
  const std::string text = copy.run(table);

  // The first version makes it a table, so every other name is on the disk before.
  const storage::Folder root(folder);
  root.sync_file_system();
  files.write(fmt::format("{}/{}", folder, catalog::version_path(1)), text);
  files.write(fmt::format("{}/{}", folder, catalog::version_hint_path), "1");
  root.remove(unfinished_name);
  root.sync_file_system();

  json::object result = copy_json(table, copy.tally());
  result.insert({{"name", name.spelled()}, {"location", folder}});
  print_result(arguments, result, fmt::format("Exported {} to {}: {}.", name.spelled(), folder, spell_copy(result)));
}

}  // namespace

CommandGroup export_commands() {
  return {"table",
          "",
          {{"export", "Copy a table out, with its history, as a FileSystem catalog's table; run it again to resume",
            client_options({table_argument, {"FOLDER", "A new or empty folder", Takes::required_value}}),
            "nilas table export lake.web.visits /data/warehouse/web/visits", export_table}}};
}

}  // namespace nilas::cli
