#pragma once

#include "catalog/catalog.h"

/// A catalog store and an object store that can be given apart carry one mark. A catalog store with another's objects
/// would find its files missing, and would free files that are not its own.
namespace nilas::recovery {

/// Marks two that are new. Throws, saying what to do, when they do not belong together.
void check_pair(storage::CatalogStore& store, storage::ObjectStore& objects);
/// For a catalog store that was rebuilt from these objects.
void adopt_objects(storage::CatalogStore& store, storage::ObjectStore& objects);
/// For objects that are about to be copied there. Throws when it is another installation's.
void claim_objects(storage::CatalogStore& store, storage::ObjectStore& objects);

}  // namespace nilas::recovery
