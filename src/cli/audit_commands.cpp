#include "base/error.h"
#include "base/text.h"
#include "cli/access_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

void show_audit(const Arguments& arguments) {
  const std::int64_t limit = parse_integer(arguments.value("--limit")).value_or(0);
  if (limit < 1) refuse("--limit must be a whole number from 1 up, not '{}'", arguments.value("--limit"));
  Client client(arguments);
  json::array entries;
  std::string before;
  do {
    const json::object page = client.get(target("/nilas/v1/audit", {},
                                                {{"who", arguments.find("--who").value_or("")},
                                                 {"subject", arguments.find("--subject").value_or("")},
                                                 {"since", arguments.find("--since").value_or("")},
                                                 {"refused", arguments.has("--refused") ? "true" : ""},
                                                 {"limit", std::to_string(limit - std::ssize(entries))},
                                                 {"before", before}}));
    for (const json::value& entry : page.at("entries").as_array()) entries.push_back(entry);
    before = page.at("nextBefore").is_null() ? "" : to_text(page.at("nextBefore"));
  } while (!before.empty() && std::ssize(entries) < limit);
  print_list(arguments, entries,
             {{"TIME", "time", Shown::time},
              {"WHO", "who"},
              {"FROM", "address"},
              {"REFUSED", "refused"},
              {"ACTION", "action"},
              {"SUBJECT", "subject"},
              {"DETAIL", "detail"}},
             "No entries.");
}

}  // namespace

CommandGroup audit_commands() {
  Command command{
      .options = client_options({{"--who", "Only this user's"},
                                 {"--subject", "Only those whose subject starts with this, such as lake.sales"},
                                 {"--since", "Only those of the last while, such as 15m or 7d"},
                                 {"--refused", "Only requests that were refused access", Takes::nothing},
                                 {"--limit", "How many to show at most", Takes::value, "100"}}),
      .examples = "nilas audit\nnilas audit --refused --since 1h\nnilas audit --subject lake.sales.orders --json",
      .run = show_audit};
  return {"audit", "Show the changes and the refusals, newest first", {std::move(command)}};
}

}  // namespace nilas::cli
