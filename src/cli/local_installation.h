#pragma once

#include "catalog/catalog.h"
#include "cli/command.h"
#include "storage/local_object_store.h"

namespace nilas::cli {

inline constexpr Option data_option{"--data",
                                    "The server's data directory; the default is NILAS_DATA, else ./nilas-data"};

/// The data directory that a command names. Throws when there is none, or it is another user's: what this process
/// wrote there, even as root, the server could not read.
storage::Folder open_own_installation(const Arguments& arguments);

/// A data directory opened for reading, whether or not a server is using it.
class LocalInstallation {
 public:
  explicit LocalInstallation(const Arguments& arguments);

  [[nodiscard]] const storage::Folder& folder() const { return folder_; }
  catalog::Catalog& catalog() { return catalog_; }

 private:
  storage::Folder folder_;
  storage::CatalogStore store_;
  storage::LocalObjectStore objects_;
  catalog::Catalog catalog_{store_, objects_};
};

}  // namespace nilas::cli
