#pragma once

#include "iceberg/update.h"

namespace nilas::iceberg {

/// The kinds of change between two states of a table, for judging a commit that came as a whole file. Snapshots and
/// refs are given exactly; any change but to those and to statistics shows as one empty `SetProperties`.
std::vector<TableUpdate> summarize_changes(const TableMetadata& before, const TableMetadata& after);

}  // namespace nilas::iceberg
