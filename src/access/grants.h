#pragma once

#include "access/principals.h"

/// Grants name a resource by its id, so they follow a rename and never pass to a new resource of the same name.
/// Each function is a step of the caller's transaction.
namespace nilas::access {

struct Grant {
  std::string principal_name;
  PrincipalKind principal_kind = PrincipalKind::user;
  std::string resource_id;
  Privileges privileges;
};

void add_grant(sql::Session& session, std::string_view principal_id, std::string_view resource_id,
               Privileges privileges);
/// Returns those of `privileges` that were there to remove.
Privileges remove_grant(sql::Session& session, std::string_view principal_id, std::string_view resource_id,
                        Privileges privileges);

/// Lets the creator of a resource use it: grants whichever of `wanted` it does not inherit.
void grant_to_creator(sql::Session& session, const Caller& creator, const Resource& resource, Privileges wanted);
/// For a resource that is gone for good.
void forget_grants(sql::Session& session, std::string_view resource_id);

std::vector<Grant> grants_on(sql::Session& session, std::string_view resource_id);
std::vector<Grant> grants_to(sql::Session& session, std::string_view principal_id);
std::vector<Grant> all_grants(sql::Session& session);

}  // namespace nilas::access
