#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/text.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

std::string table_route(const Arguments& arguments, const std::string& route, const Parameters& query = {}) {
  return target("/nilas/v1/tables", {api::admin::parse_entry_name(arguments.value("TABLE")).spelled(), route}, query);
}

void print_remark(std::string_view sentence) {
  fmt::println(stderr, "{}", printable(sentence));
}

void preview_table(const Arguments& arguments) {
  const bool as_text = !arguments.has("--json");
  const json::object reply = Client(arguments).get(
      table_route(arguments, "rows", {{"limit", arguments.value("--limit")}, {"text", as_text ? "true" : ""}}));
  std::vector<Column> columns;
  for (const json::value& column : reply.at("columns").as_array()) {
    columns.push_back({column.at("name").as_string(), column.at("name").as_string()});
  }
  json::array rows;
  for (const json::value& cells : reply.at("rows").as_array()) {
    json::object& row = rows.emplace_back(json::object()).as_object();
    for (std::size_t i = 0; i < columns.size(); ++i)
      row[columns[i].field] = as_text && cells.at(i).is_null() ? "NULL" : cells.at(i);
  }
  print_list(arguments, rows, columns, "There are no rows to show.");
  for (const json::value& note : reply.at("notes").as_array()) print_remark(note.as_string());
}

void show_history(const Arguments& arguments) {
  json::object reply =
      Client(arguments).get(table_route(arguments, "history", {{"limit", arguments.value("--limit")}}));
  json::array& snapshots = reply.at("snapshots").as_array();
  for (json::value& each : snapshots) {
    json::array refs;
    for (const json::value& ref : reply.at("refs").as_array()) {
      if (ref.at("snapshotId") == each.at("id")) refs.push_back(ref.at("name"));
    }
    json::object& snapshot = each.as_object();
    snapshot["refs"] = std::move(refs);
    if (arguments.has("--json")) continue;
    for (const auto& [name, value] : json::object(snapshot.at("summary").as_object())) snapshot.emplace(name, value);
  }
  print_list(arguments, snapshots,
             {{"SNAPSHOT", "id"},
              {"TIME", "time", Shown::time},
              {"OPERATION", "operation"},
              {"ADDED", "added-records"},
              {"REMOVED", "deleted-records"},
              {"RECORDS", "total-records"},
              {"ON MAIN", "onMain"},
              {"BRANCHES AND TAGS", "refs"}},
             "The table has no snapshot yet.");
  if (reply.at("total") != snapshots.size())
    print_remark(fmt::format("It has {} snapshots; --limit shows more.", to_text(reply.at("total"))));
}

void show_files(const Arguments& arguments) {
  const json::object reply =
      Client(arguments).get(table_route(arguments, "files", {{"limit", arguments.value("--limit")}}));
  print_list(arguments, reply.at("files").as_array(),
             {{"CONTENT", "content"},
              {"RECORDS", "records"},
              {"SIZE", "bytes", Shown::bytes},
              {"PARTITION", "partition"},
              {"PATH", "path"}},
             "The table has no files.");
  if (reply.at("more") == true) print_remark("There are more files; --limit shows them.");
}

void roll_back(const Arguments& arguments) {
  const json::object reply =
      Client(arguments).call("POST", table_route(arguments, "rollback"), {{"to", arguments.value("SNAPSHOT")}});
  std::string sentence = fmt::format("The table is at snapshot {}.", std::string_view(reply.at("to").as_string()));
  if (const json::value* from = reply.if_contains("from")) {
    sentence += fmt::format(" To undo this: nilas table rollback {} {}", shell_word(arguments.value("TABLE")),
                            std::string_view(from->as_string()));
  }
  print_result(arguments, reply, sentence);
}

std::vector<Option> limited_to(std::string_view usual) {
  return client_options({table_argument, {"--limit", "How many at most", Takes::value, usual}});
}

}  // namespace

CommandGroup table_contents_commands() {
  return {
      .noun = "table",
      .commands = {{"preview", "Show some of a table's rows, with deletes applied", limited_to("20"),
                    "nilas table preview lake.default.events", preview_table},
                   {"history", "List a table's snapshots, the newest first", limited_to("50"),
                    "nilas table history lake.default.events", show_history},
                   {"files", "List the files of a table's current snapshot", limited_to("1000"),
                    "nilas table files lake.default.events --json", show_files},
                   {"rollback", "Make an earlier snapshot the current one",
                    client_options({table_argument, {"SNAPSHOT", "Its id, or a tag or branch", Takes::required_value}}),
                    "nilas table rollback lake.default.events 6183629140527313914", roll_back}}};
}

}  // namespace nilas::cli
