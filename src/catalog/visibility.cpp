#include "catalog/visibility.h"

#include "base/text.h"

namespace nilas::catalog {

bool Visibility::shows(const access::Resource& resource) {
  if (caller_.allows(access::Privilege::describe, resource)) return true;
  if (!caller_.scope.table_id.empty()) return false;
  if (!containers_) {
    auto& containers = containers_.emplace();
    const auto add_lineage = [&](sql::Row& row) {
      for (const std::string lineage = row.text(); const std::string_view id : split(lineage, ' '))
        containers.emplace(id);
    };
    catalog_.store.read([&](sql::Session& session) {
      for (const auto& [id, privileges] : caller_.rights->grants) {
        session.each(
            "SELECT lineage FROM entries WHERE id = ?1 AND state = 'live' UNION ALL SELECT lineage FROM namespaces "
            "WHERE id = ?1",
            {id}, add_lineage);
      }
    });
  }
  return containers_->contains(resource.id());
}

void Visibility::require(const access::Resource& resource) {
  if (!shows(resource)) caller_.require({access::Privilege::describe}, resource);
}

}  // namespace nilas::catalog
