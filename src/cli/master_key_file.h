#pragma once

#include "access/master_key.h"
#include "storage/catalog_store.h"
#include "storage/folder.h"

/// Where the master key is kept: in NILAS_MASTER_KEY, else in the data directory's master.key.
namespace nilas::cli {

/// The file is made only for a store that has no master key yet. Throws `invalid` when it is missing from another.
access::MasterKey open_master_key(const storage::Folder& data, storage::CatalogStore& store);

/// A key to take the place of a lost one. A master.key that is there is kept under another name.
/// Throws `invalid` when the store's own key is not lost.
access::MasterKey replace_master_key(const storage::Folder& data, storage::CatalogStore& store);

}  // namespace nilas::cli
