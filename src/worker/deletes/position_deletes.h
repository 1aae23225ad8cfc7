#pragma once

#include "worker/inputs.h"
#include "worker/rows/row_set.h"

namespace nilas::worker {

/// Adds the rows that the group's position delete files and deletion vectors delete from the inputs that they apply to.
void mark_position_deletes(const Inputs& inputs, RowSet& deleted);

}  // namespace nilas::worker
