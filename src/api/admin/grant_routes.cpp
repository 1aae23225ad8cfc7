#include <algorithm>

#include <fmt/format.h>

#include "access/grants.h"
#include "api/admin/access_routes.h"
#include "base/text.h"
#include "catalog/securable.h"

namespace nilas::api::admin {
namespace {

using access::Grant;
using access::Principal;
using access::Privilege;
using access::Privileges;
using catalog::Securable;

/// The privileges, or the preset, that `name` means on `target`.
Privileges privileges_on(const Securable& target, std::string_view name) {
  const Privileges privileges = target.applicable(access::parse_privileges(name));
  if (privileges.empty()) refuse("'{}' is for a bucket or a namespace, and not for a {}", name, target.kind);
  return privileges;
}

/// Someone who would come with that user's or role's rights, for the one decision to judge.
access::Caller caller_for(sql::Session& session, const Principal& principal) {
  return {.rights = std::make_shared<const access::Rights>(access::read_rights(session, principal.id))};
}

json::array describe(sql::Session& session, const std::vector<Grant>& grants) {
  json::array items;
  for (const Grant& grant : grants) {
    const std::optional<Securable> target = catalog::find_securable_by_id(session, grant.resource_id);
    if (!target) continue;
    items.emplace_back(json::object{{"to", grant.principal_name},
                                    {"toKind", name_of(grant.principal_kind)},
                                    {"on", target->resource.name},
                                    {"kind", target->kind},
                                    {"id", grant.resource_id},
                                    {"state", name_of(target->state)},
                                    {"privileges", to_json(grant.privileges.names())}});
  }
  return items;
}

/// Its own and its roles'; with a `target`, only those that hold there.
std::vector<Grant> grants_for(sql::Session& session, const Principal& principal, const Securable* target) {
  std::vector<Grant> grants = access::grants_to(session, principal.id);
  for (const std::string& role : roles_of(session, principal)) {
    grants.append_range(access::grants_to(session, access::get_principal(session, role).id));
  }
  if (target != nullptr) {
    std::erase_if(grants, [&](const Grant& grant) { return !target->resource.lineage.contains(grant.resource_id); });
  }
  return grants;
}

/// Anyone may ask about themselves and their roles, and whoever may grant on `target` about anyone there.
Principal principal_asked_about(Call& call, sql::Session& session, const Securable* target) {
  const std::string_view name = call.parameter("to").value_or(call.caller.rights->name);
  if (name != call.caller.rights->name &&
      !std::ranges::contains(roles_of(session, Principal{.id = call.caller.rights->id}), name)) {
    if (target != nullptr) {
      call.require({Privilege::grant}, target->resource);
    } else {
      call.caller.require_admin("list the grants of others");
    }
  }
  return access::get_principal(session, name);
}

std::vector<Grant> requested_grants(Call& call, sql::Session& session) {
  const std::optional<Securable> target = call.parameter("on").transform(
      [&](std::string_view name) { return catalog::get_securable(session, name, call.parameter("kind")); });
  if (call.parameter("to") || (!target && !call.caller.is_admin())) {
    const Securable* place = target ? &*target : nullptr;
    return grants_for(session, principal_asked_about(call, session, place), place);
  }
  if (!target) return access::all_grants(session);
  call.require({Privilege::grant}, target->resource);
  std::vector<Grant> grants;
  for (const std::string_view id : split(target->resource.lineage, ' ')) {
    grants.append_range(access::grants_on(session, id));
  }
  return grants;
}

http::Response list_grants(Call& call) {
  return json_response({{"grants", call.catalog.store.read([&](sql::Session& session) {
                           return describe(session, requested_grants(call, session));
                         })}});
}

http::Response explain_grant(Call& call) {
  const std::optional<std::string_view> on = call.parameter("on");
  if (!on) refuse("The parameter 'on' must name a bucket, namespace, table or view");
  return json_response(call.catalog.store.read([&](sql::Session& session) {
    const Securable target = catalog::get_securable(session, *on, call.parameter("kind"));
    const Principal principal = principal_asked_about(call, session, &target);
    const Privileges wanted = privileges_on(target, call.parameter("privilege").value_or(""));
    const access::Caller judged = caller_for(session, principal);
    const Privileges missing = wanted.without(judged.held(target.resource));
    std::vector<Grant> grants = grants_for(session, principal, &target);
    if (wanted != Privileges{Privilege::describe}) {
      const Privileges sought = wanted.without({Privilege::describe});
      std::erase_if(grants, [&](const Grant& grant) { return (grant.privileges & sought).empty(); });
    }
    return json::object{{"to", principal.name},
                        {"on", *on},
                        {"allowed", missing.empty() && !principal.disabled},
                        {"admin", judged.is_admin()},
                        {"disabled", principal.disabled},
                        {"missing", to_json(missing.names())},
                        {"grants", describe(session, grants)}};
  }));
}

template <bool Adds>
http::Response change_grant(Call& call) {
  JsonFields fields = call.fields();
  const auto privilege = fields.required<std::string>("privilege");
  const auto on = fields.required<std::string>("on");
  const auto to = fields.required<std::string>("to");
  const auto kind = fields.optional<std::string>("kind");
  json::object reply;
  change(call, [&](sql::Session& session) {
    const Securable target = catalog::get_securable(session, on, kind);
    call.subject = target.resource.name;
    Privileges privileges = privileges_on(target, privilege);
    access::require_grantor(call.caller, privileges, target.resource);
    const Principal principal = access::get_principal(session, to);
    if (Adds) {
      access::add_grant(session, principal.id, target.resource.id(), privileges);
    } else {
      privileges = access::remove_grant(session, principal.id, target.resource.id(), privileges);
    }
    const std::vector<std::string> names = privileges.names();
    call.detail = fmt::format("{} {} {}", names.empty() ? "nothing" : join(names, ", "), Adds ? "to" : "from", to);
    reply = {{"to", to},
             {"on", target.resource.name},
             {"privileges", to_json(names)},
             {"holds", to_json(target.applicable(caller_for(session, principal).held(target.resource)).names())}};
  });
  return json_response(reply);
}

}  // namespace

std::vector<Route> grant_routes() {
  return {
      {"GET", "/nilas/v1/grants", "ListGrants", list_grants},
      {"GET", "/nilas/v1/grants/explain", "ExplainGrant", explain_grant},
      {"POST", "/nilas/v1/grants/add", "AddGrant", change_grant<true>},
      {"POST", "/nilas/v1/grants/remove", "RemoveGrant", change_grant<false>},
  };
}

}  // namespace nilas::api::admin
