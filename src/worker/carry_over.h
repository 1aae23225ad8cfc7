#pragma once

#include "worker/inputs.h"
#include "worker/parquet/layout.h"

namespace nilas::worker {

/// Applies the group's deletes to the outputs of its rewrite: reports a delete file for each output that loses rows, a
/// deletion vector in v3 and otherwise a position delete file of this layout.
void carry_over(const Inputs& inputs, const Layout& layout);

}  // namespace nilas::worker
