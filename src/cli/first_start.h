#pragma once

#include "access/keys.h"
#include "catalog/catalog.h"
#include "storage/folder.h"

namespace nilas::cli {

/// From NILAS_ADMIN_ACCESS_KEY_ID and NILAS_ADMIN_SECRET_ACCESS_KEY. Throws `invalid` for half a key or a bad one.
std::optional<access::KeyPair> admin_key_from_environment();

/// On the first start, creates the bucket `lake`, its namespace `default` and the user `admin`; a start that is cut
/// short is finished by the next. On later starts it only replaces the admin's key with a `wanted` one that is new.
void prepare_installation(const storage::Folder& data, catalog::Catalog& catalog, access::Directory& directory,
                          const std::optional<access::KeyPair>& wanted);

}  // namespace nilas::cli
