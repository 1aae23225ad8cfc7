#include <fmt/format.h>

#include "cli/access_commands.h"
#include "cli/client.h"
#include "cli/output.h"

namespace nilas::cli {
namespace {

constexpr const char* users = "/nilas/v1/users";
constexpr const char* roles = "/nilas/v1/roles";
constexpr Option user_option{"USER", "The user's name", Takes::required_value};
constexpr Option role_option{"ROLE", "The role's name", Takes::required_value};

void create_user(const Arguments& arguments) {
  request_key(arguments, users, {{"name", arguments.value("USER")}});
}

void list_users(const Arguments& arguments) {
  print_list(arguments, Client(arguments).get(users).at("users").as_array(),
             {{"USER", "name"}, {"ROLES", "roles"}, {"DISABLED", "disabled"}, {"CREATED", "createdAt", Shown::time}},
             "No users.");
}

void show_user(const Arguments& arguments) {
  print_item(arguments, Client(arguments).get(target(users, {arguments.value("USER")})),
             {{"User", "name"}, {"Roles", "roles"}, {"Disabled", "disabled"}, {"Created", "createdAt", Shown::time}});
}

void delete_user(const Arguments& arguments) {
  const std::string& name = arguments.value("USER");
  Client(arguments).call("DELETE", target(users, {name}, {{"force", force_parameter(arguments)}}));
  print_result(arguments, {{"name", name}}, fmt::format("Deleted the user {}, with its keys and grants.", name));
}

void disable_user(const Arguments& arguments) {
  const std::string& name = arguments.value("USER");
  Client(arguments).call("POST", target(users, {name, "disable"}, {{"force", force_parameter(arguments)}}));
  print_result(arguments, {{"name", name}, {"disabled", true}}, fmt::format("Disabled the user {}.", name));
}

void enable_user(const Arguments& arguments) {
  const std::string& name = arguments.value("USER");
  Client(arguments).call("POST", target(users, {name, "enable"}));
  print_result(arguments, {{"name", name}, {"disabled", false}}, fmt::format("Enabled the user {}.", name));
}

void create_role(const Arguments& arguments) {
  const std::string& name = arguments.value("ROLE");
  print_result(arguments, Client(arguments).call("POST", roles, json::object{{"name", name}}),
               fmt::format("Created the role {}.", name));
}

void list_roles(const Arguments& arguments) {
  print_list(arguments, Client(arguments).get(roles).at("roles").as_array(),
             {{"ROLE", "name"}, {"CREATED", "createdAt", Shown::time}, {"MEMBERS", "members"}}, "No roles.");
}

void show_role(const Arguments& arguments) {
  print_item(arguments, Client(arguments).get(target(roles, {arguments.value("ROLE")})),
             {{"Role", "name"}, {"Members", "members"}, {"Created", "createdAt", Shown::time}});
}

void delete_role(const Arguments& arguments) {
  const std::string& name = arguments.value("ROLE");
  Client(arguments).call("DELETE", target(roles, {name}));
  print_result(arguments, {{"name", name}}, fmt::format("Deleted the role {}, with its grants.", name));
}

template <bool Member>
void set_member(const Arguments& arguments) {
  const std::string& role = arguments.value("ROLE");
  const std::string& user = arguments.value("USER");
  Client(arguments).call(Member ? "PUT" : "DELETE",
                         target(roles, {role, "members", user}, {{"force", Member ? "" : force_parameter(arguments)}}));
  print_result(arguments, {{"role", role}, {"user", user}, {"member", Member}},
               fmt::format("{} is {}a member of {}.", user, Member ? "" : "not ", role));
}

}  // namespace

CommandGroup user_commands() {
  return {
      "user",
      "Make, list, disable and delete users",
      {{"create", "Make a user with one key, and show its secret this once",
        client_options({user_option, expires_option}),
        "nilas user create maja\nnilas user create ingest --expires-in 90d --json", create_user},
       {"list", "List the users", client_options(), "nilas user list", list_users},
       {"show", "Show one user", client_options({user_option}), "nilas user show maja", show_user},
       {"disable", "Stop a user's keys and temporary credentials from working",
        client_options({user_option, force_option}), "nilas user disable maja", disable_user},
       {"enable", "Let a disabled user in again", client_options({user_option}), "nilas user enable maja", enable_user},
       {"delete", "Delete a user with its keys and grants; its tables stay",
        client_options({user_option, force_option}), "nilas user delete maja", delete_user}}};
}

CommandGroup role_commands() {
  return {
      "role",
      "Manage roles, whose members share their grants",
      {{"create", "Make a role", client_options({role_option}), "nilas role create analysts", create_role},
       {"list", "List the roles", client_options(), "nilas role list", list_roles},
       {"show", "Show one role and its members", client_options({role_option}), "nilas role show admins", show_role},
       {"add", "Add a user to a role", client_options({role_option, user_option}),
        "nilas role add analysts maja\nnilas role add admins maja", set_member<true>},
       {"remove", "Take a user out of a role", client_options({role_option, user_option, force_option}),
        "nilas role remove analysts maja", set_member<false>},
       {"delete", "Delete a role with its grants; its members stay", client_options({role_option}),
        "nilas role delete analysts", delete_role}}};
}

}  // namespace nilas::cli
