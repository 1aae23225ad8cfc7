#pragma once

#include "maintenance/worker/rewrite.h"

namespace nilas::maintenance {

struct Preview {
  /// Each is an array with a value for each column, in Iceberg's JSON forms. Long values are cut short.
  json::array rows;
  /// What could not be read and why, a sentence each.
  std::vector<std::string> notes;
};

/// Up to `rows` rows of the current snapshot, from the newest files first, with deletes applied. A few run at a time;
/// one that cannot start soon throws `overloaded`.
Preview preview(catalog::Catalog& catalog, const Worker& worker, const catalog::Loaded& table, std::size_t rows);

}  // namespace nilas::maintenance
