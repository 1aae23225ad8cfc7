#include <fmt/format.h>

#include "base/text.h"
#include "cli/access_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

constexpr const char* grants = "/nilas/v1/grants";
constexpr Option privilege_option{
    "PRIVILEGE",
    "reader, editor, all, or one of describe, select, update, alter, drop_grant, create-namespace, create-table, "
    "create-view and grant",
    Takes::required_value};
constexpr Option on_option{"--on", "BUCKET[.NAMESPACE[.TABLE]], or the id of a table in the trash",
                           Takes::required_value};
constexpr Option to_option{"--to", "A user or a role", Takes::required_value};
constexpr Option kind_option{"--kind", "namespace, table or view, if two of them share the name"};

constexpr Option optional(Option option) {
  option.takes = Takes::value;
  return option;
}

std::string listed(const json::value& names) {
  const std::string text = join(json_as<std::vector<std::string>>(names, "A list of privileges"), ", ");
  return text.empty() ? "nothing" : text;
}

std::string_view text_of(const json::value& item, std::string_view field) {
  return item.at(field).as_string();
}

Parameters selection(const Arguments& arguments) {
  return {{"on", arguments.find("--on").value_or("")},
          {"to", arguments.find("--to").value_or("")},
          {"kind", arguments.find("--kind").value_or("")}};
}

json::value send_change(const Arguments& arguments, const std::string& verb) {
  json::object request{{"privilege", arguments.value("PRIVILEGE")}};
  for (const auto& [name, value] : selection(arguments)) {
    if (!value.empty()) request[name] = value;
  }
  return Client(arguments).call("POST", target(grants, {verb}), request);
}

void add(const Arguments& arguments) {
  const json::value reply = send_change(arguments, "add");
  print_result(
      arguments, reply,
      fmt::format("On {}, {} now holds {}.", text_of(reply, "on"), text_of(reply, "to"), listed(reply.at("holds"))));
}

void remove_grant(const Arguments& arguments) {
  const json::value reply = send_change(arguments, "remove");
  std::string sentence = fmt::format("Removed {} on {} from {}.", listed(reply.at("privileges")), text_of(reply, "on"),
                                     text_of(reply, "to"));
  if (!reply.at("holds").as_array().empty()) {
    sentence += fmt::format(" It still holds {} there; 'nilas grant explain' says why.", listed(reply.at("holds")));
  }
  print_result(arguments, reply, sentence);
}

void list_grants(const Arguments& arguments) {
  print_list(
      arguments, Client(arguments).get(target(grants, {}, selection(arguments))).at("grants").as_array(),
      {{"TO", "to"}, {"ON", "on"}, {"KIND", "kind"}, {"STATE", "state"}, {"PRIVILEGES", "privileges"}, {"ID", "id"}},
      "No grants.");
}

void print_reasons(const Arguments& arguments, const json::value& reply) {
  const std::string_view to = text_of(reply, "to");
  if (reply.at("disabled").as_bool()) {
    print_line(fmt::format("  The user is disabled. To change that: nilas user enable {}", shell_word(to)));
  }
  if (reply.at("admin").as_bool()) print_line("  Admins may do anything.");
  for (const json::value& grant : reply.at("grants").as_array()) {
    print_line(fmt::format("  The {} {} has {} on the {} {}.", text_of(grant, "toKind"), text_of(grant, "to"),
                           listed(grant.at("privileges")), text_of(grant, "kind"), text_of(grant, "on")));
  }
  if (reply.at("missing").as_array().empty()) return;
  print_line(fmt::format("  No grant there or further up gives {}. To grant it: nilas grant add {} --on {} --to {}{}",
                         listed(reply.at("missing")), shell_word(arguments.value("PRIVILEGE")),
                         shell_word(text_of(reply, "on")), shell_word(to),
                         arguments.has("--kind") ? " --kind " + arguments.value("--kind") : ""));
}

void explain(const Arguments& arguments) {
  Parameters query = selection(arguments);
  query.emplace_back("privilege", arguments.value("PRIVILEGE"));
  const json::value reply = Client(arguments).get(target(grants, {"explain"}, query));
  const bool allowed = reply.at("allowed").as_bool();
  print_result(arguments, reply,
               fmt::format("{}: {} {} {} on {}.", allowed ? "Yes" : "No", text_of(reply, "to"),
                           allowed ? "holds" : "cannot use", arguments.value("PRIVILEGE"), text_of(reply, "on")));
  if (!arguments.has("--json")) print_reasons(arguments, reply);
}

}  // namespace

CommandGroup grant_commands() {
  const std::vector<Option> change_options = client_options({privilege_option, on_option, to_option, kind_option});
  return {"grant",
          "Give, take and explain privileges",
          {{"add", "Give a privilege on a bucket, namespace, table or view, and on all that is in it", change_options,
            "nilas grant add reader --on lake --to analysts\nnilas grant add update --on lake.sales.orders --to ingest",
            add},
           {"remove", "Take a privilege back from where it was given", change_options,
            "nilas grant remove reader --on lake --to analysts", remove_grant},
           {"list", "List the grants that hold on something or for someone; by default yours, or all for an admin",
            client_options({optional(on_option), optional(to_option), kind_option}),
            "nilas grant list --on lake.sales.orders\nnilas grant list --to maja", list_grants},
           {"explain", "Say why a user or role, by default you, may or may not do a thing",
            client_options({privilege_option, on_option, optional(to_option), kind_option}),
            "nilas grant explain select --on lake.sales.orders --to maja", explain}}};
}

}  // namespace nilas::cli
