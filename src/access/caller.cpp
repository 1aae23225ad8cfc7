#include "access/caller.h"

#include "base/error.h"
#include "base/text.h"

namespace nilas::access {

const Caller& Caller::server() {
  static const Caller caller{.user_name = "nilas",
                             .rights = std::make_shared<Rights>(Rights{.name = "nilas", .admin = true})};
  return caller;
}

Privileges Caller::held(const Resource& resource) const {
  if (!scope.table_id.empty() && scope.table_id != resource.id()) return {};
  if (rights->admin) return all_privileges;
  Privileges privileges;
  for (const std::string_view id : split(resource.lineage, ' ')) {
    if (const auto grant = rights->grants.find(id); grant != rights->grants.end())
      privileges = privileges | grant->second;
  }
  return privileges.empty() ? privileges : privileges | Privileges{Privilege::describe};
}

void Caller::require(Privileges needed, const Resource& resource) const {
  const Privileges missing = needed.without(held(resource));
  if (missing.empty()) return;
  if (!scope.table_id.empty() && scope.table_id != resource.id()) {
    fail(ErrorKind::forbidden, "This temporary credential was given out for another table's files");
  }
  const std::string_view privilege = name_of(missing.list().front());
  fail(ErrorKind::forbidden, "{} lacks the privilege '{}' on {}. To grant it: nilas grant add {} --on {} --to {}",
       rights->name, privilege, resource.name, privilege, shell_word(resource.name), shell_word(rights->name));
}

void Caller::require_admin(std::string_view action) const {
  if (is_admin()) return;
  fail(ErrorKind::forbidden, "Only an admin may {}. To make {} one: nilas role add admins {}", action, user_name,
       shell_word(user_name));
}

}  // namespace nilas::access
