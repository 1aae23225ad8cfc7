#pragma once

#include "worker/inputs.h"
#include "worker/rows/row_set.h"

namespace nilas::worker {

/// Adds the rows that the group's equality delete files delete: those that equal a row of a file with a higher sequence
/// number in each of its columns. Null equals null, and NaN equals NaN. Any number of deletes fits the budget.
void mark_equality_deletes(const Inputs& inputs, RowSet& deleted);

}  // namespace nilas::worker
