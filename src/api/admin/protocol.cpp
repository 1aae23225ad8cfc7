#include "api/admin/protocol.h"

#include "api/iceberg_rest/protocol.h"

namespace nilas::api::admin {

Protocol protocol() {
  // It is signed as the catalog is, and has the same errors.
  Protocol admin = iceberg_rest::protocol();
  admin.routes.clear();
  admin.routes.append_range(trash_routes());
  return admin;
}

}  // namespace nilas::api::admin
