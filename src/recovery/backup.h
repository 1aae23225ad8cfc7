#pragma once

#include "recovery/mirror.h"

/// A backup is a data directory with a mark, which says whose it is and keeps a server from running on it.
namespace nilas::recovery {

/// Makes `folder` a backup of the installation in `data`, or brings the one that it is up to date.
/// Throws `invalid` when it holds anything else, such as another installation's backup.
Mirrored back_up(catalog::Catalog& source, const storage::Folder& data, const std::string& folder,
                 const Progress& progress);

/// Makes `folder`, which must hold no catalog store, a data directory with all that the backup has.
Mirrored restore(const std::string& backup, const std::string& folder, const Progress& progress);

/// Throws `invalid`, saying what to do, for a backup.
void check_is_no_backup(const storage::Folder& folder);
bool is_backup(const storage::Folder& folder);

}  // namespace nilas::recovery
