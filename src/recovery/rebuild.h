#pragma once

#include "recovery/finding.h"
#include "storage/data_directory.h"

namespace nilas::recovery {

struct Rebuilt {
  std::int64_t tables = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// Latest commits that may never have been acknowledged. The table has each.
  std::vector<Finding> unproven;
  /// Tables that did not come back as their records have them, and folders that are no table.
  std::vector<Finding> problems;
};

/// Makes a catalog store from the storage folder alone, with expiry and the sweep switched off. It appears whole or not
/// at all, and no table's file is changed. Throws `invalid` when there is one already.
/// The objects are those of `service`, if there is one.
Rebuilt rebuild(const storage::DataDirectory& data, const Progress& progress, storage::ObjectStore* service = nullptr);

}  // namespace nilas::recovery
