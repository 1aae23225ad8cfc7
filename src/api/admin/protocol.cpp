#include "api/admin/protocol.h"

#include "api/iceberg_rest/protocol.h"

namespace nilas::api::admin {

Protocol protocol() {
  // It is signed as the catalog is, and has the same errors.
  Protocol admin = iceberg_rest::protocol();
  admin.routes.clear();
  admin.routes.append_range(trash_routes());
  admin.routes.append_range(principal_routes());
  admin.routes.append_range(key_routes());
  admin.routes.append_range(grant_routes());
  admin.routes.append_range(audit_routes());
  admin.routes.append_range(discovery_routes());
  admin.routes.append_range(maintenance_routes());
  admin.routes.append_range(check_routes());
  admin.routes.append_range(resource_routes());
  admin.routes.append_range(table_routes());
  admin.routes.append_range(status_routes());
  admin.routes.append_range(import_routes());
  return admin;
}

}  // namespace nilas::api::admin
