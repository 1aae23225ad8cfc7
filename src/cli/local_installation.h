#pragma once

#include "catalog/catalog.h"
#include "cli/back_ends.h"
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
  /// For a command that has the `back_end_options`.
  explicit LocalInstallation(const Arguments& arguments)
      : LocalInstallation(open_own_installation(arguments), back_ends_of(arguments)) {}

  [[nodiscard]] const storage::Folder& folder() const { return folder_; }
  catalog::Catalog& catalog() { return catalog_; }

 private:
  LocalInstallation(storage::Folder data, BackEnds back_ends);

  storage::Folder folder_;
  std::unique_ptr<storage::CatalogStore> store_;
  std::unique_ptr<storage::ObjectStore> objects_;
  catalog::Catalog catalog_{*store_, *objects_};
};

}  // namespace nilas::cli
