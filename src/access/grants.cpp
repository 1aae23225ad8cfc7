#include "access/grants.h"

namespace nilas::access {
namespace {

std::vector<Grant> read_grants(sql::Session& session, std::string_view condition, sql::Parameters parameters) {
  const std::string statement =
      "SELECT p.name, p.kind, g.resource, g.privilege FROM grants g JOIN principals p ON p.id = g.principal " +
      std::string(condition) + " ORDER BY p.name, g.resource";
  std::vector<Grant> grants;
  session.each(statement, parameters, [&](sql::Row& row) {
    Grant grant{row.text(), row.text() == "role" ? PrincipalKind::role : PrincipalKind::user, row.text(),
                parse_privileges(row.text())};
    if (grants.empty() || grants.back().principal_name != grant.principal_name ||
        grants.back().resource_id != grant.resource_id) {
      grants.push_back(std::move(grant));
    } else {
      grants.back().privileges = grants.back().privileges | grant.privileges;
    }
  });
  return grants;
}

}  // namespace

void add_grant(sql::Session& session, std::string_view principal_id, std::string_view resource_id,
               Privileges privileges) {
  for (const Privilege privilege : privileges.list()) {
    session.execute("INSERT INTO grants VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                    {principal_id, resource_id, name_of(privilege)});
  }
  note_access_change(session);
}

Privileges remove_grant(sql::Session& session, std::string_view principal_id, std::string_view resource_id,
                        Privileges privileges) {
  Privileges removed;
  for (const Privilege privilege : privileges.list()) {
    if (session.count("DELETE FROM grants WHERE principal = ?1 AND resource = ?2 AND privilege = ?3",
                      {principal_id, resource_id, name_of(privilege)}) > 0) {
      removed = removed | Privileges{privilege};
    }
  }
  note_access_change(session);
  return removed;
}

void grant_to_creator(sql::Session& session, const Caller& creator, const Resource& resource, Privileges wanted) {
  const Privileges missing = wanted.without(creator.held(resource));
  if (!missing.empty()) add_grant(session, creator.rights->id, resource.id(), missing);
}

void forget_grants(sql::Session& session, std::string_view resource_id) {
  if (session.count("DELETE FROM grants WHERE resource = ?1", {resource_id}) > 0) note_access_change(session);
}

std::vector<Grant> grants_on(sql::Session& session, std::string_view resource_id) {
  return read_grants(session, "WHERE g.resource = ?1", {resource_id});
}

std::vector<Grant> grants_to(sql::Session& session, std::string_view principal_id) {
  return read_grants(session, "WHERE g.principal = ?1", {principal_id});
}

std::vector<Grant> all_grants(sql::Session& session) {
  return read_grants(session, "", {});
}

}  // namespace nilas::access
