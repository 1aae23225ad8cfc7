#include <fmt/format.h>

#include "api/admin/names.h"
#include "base/error.h"
#include "base/wording.h"
#include "cli/catalog_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

constexpr std::string_view trash_path = "/nilas/v1/trash";

json::array entries_within(Client& client, const std::string& name) {
  return client.get(target(trash_path, {}, {{"within", name}})).at("entries").as_array();
}

std::string field_text(const json::value& entry, std::string_view field) {
  return std::string(entry.at(field).as_string());
}

bool is_named(const json::value& entry, const std::string& name) {
  return !name.empty() && catalog::parse_spelled(field_text(entry, "name")) == catalog::parse_spelled(name);
}

/// "2 tables (1.5 GiB)"
std::string amount(const json::array& entries) {
  std::int64_t bytes = 0;
  for (const json::value& entry : entries) bytes += entry.at("bytes").to_number<std::int64_t>();
  return fmt::format("{} {} ({})", entries.size(), entries.size() == 1 ? "table or view" : "tables and views",
                     spell_bytes(bytes));
}

void list_trash(const Arguments& arguments) {
  Client client(arguments);
  print_list(arguments, entries_within(client, arguments.find("NAME").value_or("")),
             {{"NAME", "name"},
              {"KIND", "kind"},
              {"STATE", "state"},
              {"SIZE", "bytes", Shown::bytes},
              {"REMOVED", "removedAt", Shown::time},
              {"KEPT UNTIL", "expiresAt", Shown::time},
              {"ID", "id"}},
             arguments.has("NAME") ? "The trash holds nothing of that name." : "The trash is empty.");
}

void empty_trash(const Arguments& arguments) {
  const std::string name = arguments.find("NAME").value_or("");
  // As when a script's variable is unset.
  if (arguments.has("NAME") && name.empty()) refuse("The name is blank. To empty the whole trash, give none.");
  Client client(arguments);
  json::array chosen;
  for (const json::value& entry : entries_within(client, name)) {
    if (entry.at("state") == "dropped" || is_named(entry, name)) {
      chosen.push_back(entry);
    } else {
      fmt::println(stderr, "{} is unregistered and stays: another catalog may use its files. Name it to free it.",
                   field_text(entry, "name"));
    }
  }
  if (!chosen.empty()) confirm(arguments, fmt::format("Free {} for good?", amount(chosen)));
  json::array freed;
  for (const json::value& entry : chosen) {
    try {
      freed.emplace_back(client.call("DELETE", target(trash_path, {field_text(entry, "id")})));
    } catch (const Error& error) {
      // It has been restored or freed meanwhile.
      if (error.kind() == ErrorKind::not_found) continue;
      fail(error.kind(), "Stopped at {}, having freed {}. {}", field_text(entry, "name"), amount(freed), error.what());
    }
  }
  print_result(arguments, freed,
               freed.empty() ? "There was nothing to free." : fmt::format("Freed {}.", amount(freed)));
}

void restore(const Arguments& arguments) {
  const std::string name = api::admin::parse_entry_name(arguments.value("TABLE")).spelled();
  Client client(arguments);
  const json::array entries = entries_within(client, name);
  const auto* found = std::ranges::find_if(entries, [&](const json::value& entry) {
    return is_named(entry, name) && (!arguments.has("--id") || field_text(entry, "id") == arguments.value("--id"));
  });
  if (found == entries.end()) {
    refuse("The trash holds no {}{}; 'nilas trash list' shows what is there", name,
           arguments.has("--id") ? " with that id" : "");
  }
  json::object request;
  if (arguments.has("--as"))
    request["name"] = api::admin::parse_new_name(api::admin::parse_entry_name(name), arguments.value("--as")).spelled();
  const json::object restored = client.call("POST", target(trash_path, {field_text(*found, "id"), "restore"}), request);
  print_result(arguments, restored, fmt::format("Restored {}.", field_text(restored, "name")));
}

}  // namespace

CommandGroup trash_commands() {
  constexpr Option within{"NAME", "Only this table, or what was in this bucket or namespace"};
  return {"trash",
          "See and free dropped tables and views",
          {{"list", "List what has been dropped or unregistered, the latest first", client_options({within}),
            "nilas trash list\nnilas trash list lake.default", list_trash},
           {"empty", "Free what has been dropped, for good; an unregistered table only by its name",
            client_options({within, yes_option}), "nilas trash empty\nnilas trash empty lake.default.events --yes",
            empty_trash}}};
}

CommandGroup restore_commands() {
  return {
      .noun = "table",
      .commands = {{"restore", "Bring back the table or view of that name that was dropped last",
                    client_options({table_argument,
                                    {"--as", "A new name: TABLE, or BUCKET.NAMESPACE.TABLE in the same bucket"},
                                    {"--id", "An earlier one of that name, by its id in 'nilas trash list'"}}),
                    "nilas table restore lake.default.events\nnilas table restore lake.default.events --as events_old",
                    restore}}};
}

}  // namespace nilas::cli
