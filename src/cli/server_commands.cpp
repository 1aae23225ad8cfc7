#include "cli/server_commands.h"

#include <fmt/format.h>

#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

void show_status(const Arguments& arguments) {
  Client client(arguments);
  json::object status = client.get("/nilas/v1/status");
  status["endpoint"] = client.connection().endpoint;
  print_item(arguments, status,
             {{"Server", "endpoint"},
              {"Version", "version"},
              {"Disk", "diskBytes", Shown::bytes},
              {"Free", "diskFreeBytes", Shown::bytes}});
  if (arguments.has("--json")) return;
  if (status.at("diskIsLow") == true) print_line("The disk is nearly full.");
  print_line("");
  print_list(arguments, status.at("running").as_array(), {{"RUNNING ON", "table"}, {"JOB", "job"}, {"STEP", "step"}},
             "No maintenance is running.");
  print_list(arguments, status.at("attention").as_array(),
             {{"NEEDS ATTENTION", "table"}, {"JOB", "job"}, {"WHY", "reason"}}, "No table needs attention.");
}

void print_link(const Arguments& arguments) {
  json::object request{{"expiresIn", arguments.value("--expires-in")}};
  if (const auto user = arguments.find("--user")) request["user"] = *user;
  const json::object link = Client(arguments).call("POST", "/nilas/v1/links", request);
  if (!arguments.has("--json")) {
    fmt::println(stderr, "This link signs {} in once, within {}:", std::string_view(link.at("user").as_string()),
                 arguments.value("--expires-in"));
  }
  print_result(arguments, link, link.at("url").as_string());
}

}  // namespace

CommandGroup status_commands() {
  return {"status",
          "Show the server's disk, its maintenance, and the tables that need attention",
          {{.options = client_options(), .examples = "nilas status", .run = show_status}}};
}

CommandGroup console_commands() {
  return {
      "console",
      "Print a link that signs in to the web console, once",
      {{.options = client_options({{"--user", "Whom it signs in; the default is you. Naming another takes an admin"},
                                   {"--expires-in", "How long the link is good for", Takes::value, "1d"}}),
        .examples = "nilas console\nnilas console --user ana",
        .run = print_link}}};
}

}  // namespace nilas::cli
