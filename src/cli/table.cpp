#include <fmt/format.h>

#include "api/admin/names.h"
#include "api/admin/table_description.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/catalog_commands.h"
#include "cli/control_plane.h"
#include "cli/output.h"
#include "cli/table_description.h"
#include "cli/table_syntax.h"

namespace nilas::cli {
namespace {

catalog::EntryName named_table(const Arguments& arguments) {
  return api::admin::parse_entry_name(arguments.value("TABLE"));
}

std::string tables_path(const catalog::EntryName& table) {
  return target("/v1", {table.bucket, "namespaces", catalog::joined(table.levels), "tables"});
}

/// From what the S3 Tables API says of it.
json::object summary(const std::string& bucket, const json::value& table) {
  JsonFields fields(table, "a table");
  const catalog::EntryName name{bucket, fields.required<catalog::Levels>("namespace"),
                                fields.required<std::string>("name")};
  return {{"name", name.spelled()},
          {"arn", fields.at("tableARN")},
          {"createdAt", fields.at("createdAt")},
          {"modifiedAt", fields.at("modifiedAt")}};
}

void create_table(const Arguments& arguments) {
  const catalog::EntryName table = named_table(arguments);
  if (!arguments.has("COLUMNS")) refuse("Give the table's columns, as in 'id long not null, label string'");
  const json::object schema = parse_columns(join(arguments.values("COLUMNS"), ", "));
  StringMap properties = parse_pairs(arguments, "--property");
  if (const auto version = arguments.find("--format-version")) properties["format-version"] = *version;
  const json::object request{
      {"name", table.name},
      {"schema", schema},
      {"partition-spec", parse_partitioning(join(arguments.values("--partition-by"), ", "), schema)},
      {"write-order", parse_ordering(join(arguments.values("--sort-by"), ", "), schema)},
      {"properties", to_json(properties)}};
  const json::object reply = Client(arguments).call("POST", tables_path(table), request);
  json::object created{{"name", table.spelled()}, {"location", reply.at("metadata").at("location")}};
  api::admin::describe_metadata(created, iceberg::parse_table_metadata(reply.at("metadata")));
  print_result(arguments, created, fmt::format("Created the table {}.", table.spelled()));
}

void list_tables(const Arguments& arguments) {
  Client client(arguments);
  json::array tables;
  for (const std::vector<std::string>& place : places_within(client, arguments.find("WITHIN"))) {
    const Parameters query{{"namespace", catalog::joined({place.begin() + 1, place.end()})}};
    for (const json::value& table : list_all(client, "/tables", {arn_of(place.front())}, "tables", query)) {
      tables.emplace_back(summary(place.front(), table));
    }
  }
  print_list(arguments, tables,
             {{"NAME", "name"}, {"CREATED", "createdAt", Shown::time}, {"MODIFIED", "modifiedAt", Shown::time}},
             "There is no table there that you can see.");
}

void show_table(const Arguments& arguments) {
  const catalog::EntryName name = named_table(arguments);
  Client client(arguments);
  json::object row = client.get(target(
      "/get-table", {},
      {{"tableBucketARN", arn_of(name.bucket)}, {"namespace", catalog::joined(name.levels)}, {"name", name.name}}));
  json::object table = summary(name.bucket, row);
  table["location"] = row.at("warehouseLocation");
  table["metadataLocation"] = row["metadataLocation"];
  // The rest takes `select`, and a table that has metadata.
  for (const auto& [field, value] :
       client.find(target("/nilas/v1/tables", {name.spelled()})).value_or(json::object())) {
    table[field] = value;
  }
  print_table_description(arguments, table);
}

void rename(const Arguments& arguments) {
  const catalog::EntryName from = named_table(arguments);
  const catalog::EntryName to = api::admin::parse_new_name(from, arguments.value("NEW"));
  if (to.bucket != from.bucket) refuse("A table cannot move to another bucket");
  Client(arguments).call("PUT",
                         target("/tables", {arn_of(from.bucket), catalog::joined(from.levels), from.name, "rename"}),
                         {{"newNamespaceName", catalog::joined(to.levels)}, {"newName", to.name}});
  print_result(arguments, json::object{{"name", to.spelled()}},
               fmt::format("Renamed {} to {}.", from.spelled(), to.spelled()));
}

void drop_table(const Arguments& arguments) {
  const catalog::EntryName table = named_table(arguments);
  Client(arguments).call("DELETE", target(tables_path(table), {table.name}));
  print_result(arguments, json::object{{"name", table.spelled()}},
               fmt::format("Dropped {}. To bring it back from the trash: nilas table restore {}", table.spelled(),
                           shell_word(table.spelled())));
}

}  // namespace

CommandGroup table_commands() {
  return {"table",
          "Manage and maintain tables",
          {{"create", "Make an empty table",
            client_options(
                {table_argument,
                 {"COLUMNS", "NAME TYPE [not null] [comment 'TEXT'], ...", Takes::values},
                 {"--partition-by", "Columns, or year, month, day or hour(C), bucket or truncate(N, C)", Takes::values},
                 {"--sort-by", "The same terms, each with [asc|desc] [nulls first|last]", Takes::values},
                 {"--format-version", "1, 2 or 3; the default is 2"},
                 {"--property", "NAME=VALUE; may be repeated", Takes::values}}),
            "nilas table create lake.default.events 'id long not null, at timestamptz, tags list<string>'\n"
            "nilas table create lake.default.sales id:long day:date --partition-by 'month(day), bucket(16, id)'",
            create_table},
           {"list", "List tables", client_options({{"WITHIN", "A bucket or namespace; the default is every bucket"}}),
            "nilas table list\nnilas table list lake.default", list_tables},
           {"show", "Describe a table: its columns, layout and size", client_options({table_argument}),
            "nilas table show lake.default.events", show_table},
           {"rename", "Rename a table, or move it to another namespace of its bucket",
            client_options({table_argument, {"NEW", "A new last part, or a whole name", Takes::required_value}}),
            "nilas table rename lake.default.events visits\nnilas table rename lake.default.visits lake.web.visits",
            rename},
           {"drop", "Move a table to the trash", client_options({table_argument}),
            "nilas table drop lake.default.events", drop_table}}};
}

}  // namespace nilas::cli
