#include <fmt/format.h>

#include "api/admin/access_routes.h"

namespace nilas::api::admin {
namespace {

using access::Principal;
using access::PrincipalKind;
using enum access::PrincipalKind;

json::object describe(sql::Session& session, const Principal& principal) {
  json::object reply{{"name", principal.name}, {"createdAt", iso_time(principal.created_ms)}};
  if (principal.kind == user) {
    reply["disabled"] = principal.disabled;
    reply["roles"] = to_json(roles_of(session, principal));
  } else {
    reply["members"] = to_json(members_of(session, principal));
  }
  return reply;
}

/// Returns `name`, once the caller is known to be an admin.
std::string managed(Call& call, PrincipalKind kind, std::string name) {
  call.subject = fmt::format("{} {}", name_of(kind), name);
  call.caller.require_admin(fmt::format("manage {}s", name_of(kind)));
  return name;
}

std::string managed_in_path(Call& call, PrincipalKind kind) {
  return managed(call, kind, call.capture(name_of(kind)));
}

template <PrincipalKind Kind>
http::Response list(Call& call) {
  call.caller.require_admin(fmt::format("list {}s", name_of(Kind)));
  json::array items;
  call.catalog.store.read([&](sql::Session& session) {
    for (const Principal& principal : list_principals(session, Kind)) items.emplace_back(describe(session, principal));
  });
  return json_response({{Kind == user ? "users" : "roles", std::move(items)}});
}

template <PrincipalKind Kind>
http::Response get(Call& call) {
  const std::string name = managed_in_path(call, Kind);
  return json_response(call.catalog.store.read(
      [&](sql::Session& session) { return describe(session, get_principal(session, name, Kind)); }));
}

template <PrincipalKind Kind>
http::Response create(Call& call) {
  const std::string name = managed(call, Kind, call.fields().required<std::string>("name"));
  json::object reply;
  change(call, [&](sql::Session& session) {
    const Principal principal = create_principal(session, Kind, name);
    if (Kind == user) reply = issue_requested_key(call, session, principal);
    for (const auto& [field, value] : describe(session, principal)) reply[field] = value;
  });
  return secret_response(reply);
}

template <PrincipalKind Kind>
http::Response remove(Call& call) {
  const std::string name = managed_in_path(call, Kind);
  change(call, [&](sql::Session& session) {
    delete_principal(session, get_principal(session, name, Kind));
    if (name == call.caller.user_name) require_force(call, "delete your own user");
  });
  return no_content();
}

template <bool Disabled>
http::Response switch_user(Call& call) {
  const std::string name = managed_in_path(call, user);
  change(call, [&](sql::Session& session) {
    set_disabled(session, get_principal(session, name, user), Disabled);
    if (Disabled && name == call.caller.user_name) require_force(call, "disable your own user");
  });
  return no_content();
}

template <bool Member>
http::Response set_member(Call& call) {
  const std::string role_name = managed_in_path(call, role);
  const std::string user_name = call.capture("user");
  call.detail = user_name;
  change(call, [&](sql::Session& session) {
    const Principal group = get_principal(session, role_name, role);
    set_membership(session, group, get_principal(session, user_name, user), Member);
    if (!Member && role_name == access::admin_role && user_name == call.caller.user_name) {
      require_force(call, "end your own rights as an admin");
    }
  });
  return no_content();
}

}  // namespace

std::vector<Route> principal_routes() {
  return {
      {"GET", "/nilas/v1/users", "ListUsers", list<user>},
      {"POST", "/nilas/v1/users", "CreateUser", create<user>},
      {"GET", "/nilas/v1/users/{user}", "GetUser", get<user>},
      {"DELETE", "/nilas/v1/users/{user}", "DeleteUser", remove<user>},
      {"POST", "/nilas/v1/users/{user}/disable", "DisableUser", switch_user<true>},
      {"POST", "/nilas/v1/users/{user}/enable", "EnableUser", switch_user<false>},
      {"GET", "/nilas/v1/roles", "ListRoles", list<role>},
      {"POST", "/nilas/v1/roles", "CreateRole", create<role>},
      {"GET", "/nilas/v1/roles/{role}", "GetRole", get<role>},
      {"DELETE", "/nilas/v1/roles/{role}", "DeleteRole", remove<role>},
      {"PUT", "/nilas/v1/roles/{role}/members/{user}", "AddRoleMember", set_member<true>},
      {"DELETE", "/nilas/v1/roles/{role}/members/{user}", "RemoveRoleMember", set_member<false>},
  };
}

}  // namespace nilas::api::admin
