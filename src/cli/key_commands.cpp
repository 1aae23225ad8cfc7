#include <fmt/format.h>

#include "cli/access_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

constexpr const char* keys = "/nilas/v1/keys";
constexpr Option owner_option{"USER", "Whose; your own if it is left out"};

void create_key(const Arguments& arguments) {
  json::object request;
  if (arguments.has("USER")) request["user"] = arguments.value("USER");
  request_key(arguments, keys, std::move(request));
}

void list_keys(const Arguments& arguments) {
  const json::object reply = Client(arguments).get(target(keys, {}, {{"user", arguments.find("USER").value_or("")}}));
  print_list(arguments, reply.at("keys").as_array(),
             {{"ACCESS KEY ID", "accessKeyId"},
              {"USER", "user"},
              {"CREATED", "createdAt", Shown::time},
              {"EXPIRES", "expiresAt", Shown::time},
              {"LAST USED", "lastUsedAt", Shown::time}},
             "No keys.");
}

void remove_key(const Arguments& arguments) {
  const std::string& id = arguments.value("KEY_ID");
  Client(arguments).call("DELETE", target(keys, {id}, {{"force", force_parameter(arguments)}}));
  print_result(arguments, {{"accessKeyId", id}},
               fmt::format("Deleted the key {}, and ended the temporary credentials that came from it.", id));
}

void who_am_i(const Arguments& arguments) {
  print_item(arguments, Client(arguments).get("/nilas/v1/whoami"),
             {{"User", "user"},
              {"Admin", "admin"},
              {"Roles", "roles"},
              {"Assumed role", "assumedRole"},
              {"Access key id", "accessKeyId"},
              {"Temporary", "temporary"},
              {"Expires", "expiresAt", Shown::time}});
}

}  // namespace

void request_key(const Arguments& arguments, const std::string& route, json::object request) {
  if (const auto lifetime = arguments.find(expires_option.name)) request["expiresIn"] = *lifetime;
  print_item(arguments, Client(arguments).call("POST", route, request),
             {{"User", "user"},
              {"Access key id", "accessKeyId"},
              {"Secret access key", "secretAccessKey"},
              {"Expires", "expiresAt", Shown::time}});
  if (!arguments.has("--json")) print_line("Keep the secret now: it is not shown again.");
}

CommandGroup key_commands() {
  return {"key",
          "Make, list and delete access keys",
          {{"create", "Make a key, and show its secret this once", client_options({owner_option, expires_option}),
            "nilas key create\nnilas key create ingest --expires-in 90d", create_key},
           {"list", "List a user's keys, with when each was last used", client_options({owner_option}),
            "nilas key list\nnilas key list ingest", list_keys},
           {"delete", "Delete a key, and end the temporary credentials that came from it",
            client_options({{"KEY_ID", "The access key id", Takes::required_value}, force_option}),
            "nilas key delete NILAS3F09A41C7B2D5E8", remove_key}}};
}

CommandGroup whoami_commands() {
  return {"whoami", "Show who the server takes you for", {{"", "", client_options(), "nilas whoami", who_am_i}}};
}

}  // namespace nilas::cli
