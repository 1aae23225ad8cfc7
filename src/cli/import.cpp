#include <algorithm>

#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/version.h"
#include "base/wording.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/copy_report.h"
#include "cli/output.h"
#include "migration/source.h"

namespace nilas::cli {
namespace {

/// How often a source that is still being written is caught up with.
constexpr int most_catch_ups = 3;

migration::SourceOptions source_options(const Arguments& arguments) {
  // Keys come as a set: a secret of one with the token of another would be refused.
  const std::string family = environment("NILAS_SOURCE_ACCESS_KEY_ID") ? "NILAS_SOURCE_" : "AWS_";
  const auto variable = [](const std::string& name) { return environment(name.c_str()).value_or(""); };
  const std::string region =
      arguments.find("--source-region").value_or(environment("AWS_REGION").value_or("us-east-1"));
  const std::string endpoint = arguments.find("--source-endpoint").value_or(variable("NILAS_SOURCE_ENDPOINT"));
  return {.address = std::string(trim(arguments.value("SOURCE"))),
          .storage = {endpoint,
                      {variable(family + "ACCESS_KEY_ID"), variable(family + "SECRET_ACCESS_KEY"),
                       variable(family + "SESSION_TOKEN"), region},
                      {variable("AWS_CA_BUNDLE")},
                      minute_ms},
          .warehouse = arguments.find("--source-warehouse").value_or(""),
          .token = variable("NILAS_SOURCE_TOKEN"),
          .credential = variable("NILAS_SOURCE_CREDENTIAL"),
          .signing_name = arguments.find("--source-signing-name").value_or("")};
}

std::optional<catalog::Levels> name_in_source(const Arguments& arguments, std::string_view flag) {
  if (arguments.has(flag) && !migration::is_catalog(trim(arguments.value("SOURCE"))))
    refuse("{} is for a catalog; a folder has no names", flag);
  return arguments.find(flag).transform(catalog::parse_spelled);
}

/// Nothing when an earlier run has imported it.
std::optional<json::object> import_one(Client& client, migration::Source& source, const catalog::EntryName& from,
                                       const catalog::EntryName& to) {
  migration::SourceTable table = source.load(from.levels, from.name);
  // Another release might rewrite a manifest into other bytes, and a file is written once.
  const std::string identity = fmt::format("{} {} {}", table.metadata.uuid, table.metadata.location, version());
  const json::object begun = client.call("POST", "/nilas/v1/imports", {{"table", to.spelled()}, {"source", identity}});
  if (begun.at("state") == "done") return std::nullopt;

  const std::string location(begun.at("location").as_string());
  const std::unique_ptr<migration::Files> source_files = std::move(table.files);
  // Whoever can write a table elsewhere must not get at the caller's own files through it.
  if (!migration::local_path(table.metadata_location) || !source_files->size_of(table.metadata_location))
    source_files->keep_off_this_machine();
  migration::Files files(client.storage());
  ProgressBar bar;
  migration::TableCopy copy(*source_files, files, {table.metadata.location, location}, begun.at("state") == "resumed",
                            show_progress(bar, to.spelled()));
  std::string text = copy.run(table.metadata);
  bool is_behind = false;
  for (int round = 0;; ++round) {
    migration::SourceTable now = source.load(from.levels, from.name);
    if (now.metadata.uuid != table.metadata.uuid) refuse("The source was replaced by another table during the import");
    is_behind = now.metadata_location != table.metadata_location;
    if (!is_behind || round == most_catch_ups) break;
    table = std::move(now);
    text = copy.run(table.metadata);
  }

  const std::string file = fmt::format("{}/metadata/imported-{}.metadata.json", location, sha256_hex(text));
  files.write(file, text);
  client.call("POST", target("/nilas/v1/imports", {std::string(begun.at("id").as_string())}),
              {{"metadataLocation", file}});
  if (is_behind)
    fmt::println(stderr, "The source is still being written. {} has it as it was at {}.", printable(to.spelled()),
                 printable(table.metadata_location));
  json::object result = copy_json(table.metadata, copy.tally());
  result.insert({{"name", to.spelled()},
                 {"location", location},
                 {"source", table.metadata_location},
                 {"sourceHasMovedOn", is_behind}});
  return result;
}

void import_table(const Arguments& arguments) {
  const catalog::EntryName to = api::admin::parse_entry_name(arguments.value("TABLE"));
  catalog::EntryName from = to;
  if (const std::optional<catalog::Levels> parts = name_in_source(arguments, "--source-table")) {
    if (parts->size() < 2) refuse("--source-table must be NAMESPACE.TABLE");
    from = {"", {parts->begin(), parts->end() - 1}, parts->back()};
  }
  Client client(arguments);
  const std::optional<json::object> result =
      import_one(client, *migration::open_source(source_options(arguments), false), from, to);
  if (!result)
    fail(ErrorKind::already_exists,
         "Table already exists: {} has been imported before. To import it anew, drop it first.", to.spelled());
  print_result(
      arguments, *result,
      fmt::format("Imported {}: {}. Snapshot expiry is off; to switch it on: nilas table maintenance {} --expiry on",
                  to.spelled(), spell_copy(*result), shell_word(to.spelled())));
}

void import_namespace(const Arguments& arguments) {
  const auto [bucket, levels] = api::admin::parse_namespace_name(arguments.value("NAMESPACE"));
  const catalog::Levels from = name_in_source(arguments, "--source-namespace").value_or(levels);
  Client client(arguments);
  const std::unique_ptr<migration::Source> source = migration::open_source(source_options(arguments), true);
  std::vector<std::string> others;
  std::vector<std::string> names = source->list(from, others);
  if (names.empty())
    fail(ErrorKind::not_found,
         "There is no Iceberg table there. To import a single table's folder, use 'nilas table import'.");
  std::ranges::sort(names);

  const auto tell = [&](const std::string& line) {
    if (!arguments.has("--json")) print_line(line);
  };
  json::array imported;
  std::vector<std::string> earlier;
  std::vector<std::string> failed;
  for (const std::string& name : names) {
    const catalog::EntryName to{bucket, levels, name};
    try {
      const std::optional<json::object> result = import_one(client, *source, {"", from, name}, to);
      tell(result ? fmt::format("Imported {}: {}.", to.spelled(), spell_copy(*result))
                  : fmt::format("{} has been imported before.", to.spelled()));
      result ? imported.push_back(*result) : earlier.push_back(to.spelled());
    } catch (const Error& error) {
      fmt::println(stderr, "{} was not imported. {}", printable(to.spelled()), printable(error.what()));
      failed.push_back(to.spelled());
    }
  }
  if (!others.empty()) tell("Left out, as they are no Iceberg tables: " + join(others, ", "));
  print_result(arguments,
               json::object{{"tables", imported},
                            {"importedBefore", to_json(earlier)},
                            {"leftOut", to_json(others)},
                            {"failed", to_json(failed)}},
               fmt::format("Imported {}, with snapshot expiry off.", counted(std::ssize(imported), "table")));
  if (!failed.empty()) refuse("Not imported: {}. Mend the cause, and run the command again.", join(failed, ", "));
}

std::vector<Option> import_options(std::vector<Option> own) {
  own.append_range(std::vector<Option>{
      {"--source-endpoint",
       "The S3 service of its files, with the key in NILAS_SOURCE_ACCESS_KEY_ID and NILAS_SOURCE_SECRET_ACCESS_KEY; "
       "the default is Amazon's"},
      {"--source-region", "That service's region; the default is AWS_REGION"},
      {"--source-warehouse", "A REST catalog's warehouse; sign in with NILAS_SOURCE_TOKEN or NILAS_SOURCE_CREDENTIAL"},
      {"--source-signing-name",
       "Sign a REST catalog's calls with the source's key, as s3tables, osstables, glue or DlfNext"}});
  return client_options(std::move(own));
}

}  // namespace

CommandGroup table_import_commands() {
  return {"table",
          "",
          {{"import", "Copy a table in, with its history; run it again to resume",
            import_options({{"SOURCE",
                             "A table's folder or metadata file, here or at s3://; a REST catalog's http(s):// "
                             "address; or thrift://HOST:PORT",
                             Takes::required_value},
                            table_argument,
                            {"--source-table", "Its NAMESPACE.TABLE in a catalog; the default is the same as here"}}),
            "nilas table import /data/warehouse/web/visits lake.web.visits\n"
            "nilas table import thrift://metastore:9083 lake.web.visits --source-table logs.visits",
            import_table}}};
}

CommandGroup namespace_import_commands() {
  return {"namespace",
          "",
          {{"import", "Copy in every Iceberg table of a database; run it again to resume",
            import_options(
                {{"SOURCE",
                  "A database's folder, here or at s3://; a REST catalog's http(s):// address; or thrift://HOST:PORT",
                  Takes::required_value},
                 {"NAMESPACE", "BUCKET.NAMESPACE", Takes::required_value},
                 {"--source-namespace", "Its name in a catalog; the default is the same as here"}}),
            "nilas namespace import thrift://metastore:9083 lake.web", import_namespace}}};
}

}  // namespace nilas::cli
