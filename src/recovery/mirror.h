#pragma once

#include "catalog/catalog.h"
#include "recovery/finding.h"
#include "storage/data_directory.h"

namespace nilas::recovery {

struct Mirrored {
  std::int64_t tables = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// Of those, what the target did not have yet.
  std::int64_t copied_files = 0;
  std::int64_t copied_bytes = 0;
  /// Files that could not be read. While there are any, nothing is removed from the target.
  std::vector<Finding> damage;
};

/// Makes the catalog store and the tables of `target` those of `source` as they were at one moment during the call,
/// while writers and maintenance go on. It copies, and verifies, only what the target lacks. If it is cut short, the
/// target still holds what it did.
Mirrored mirror(catalog::Catalog& source, const storage::DataDirectory& target, const Progress& progress);

}  // namespace nilas::recovery
