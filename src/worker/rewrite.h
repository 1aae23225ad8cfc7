#pragma once

#include "worker/inputs.h"
#include "worker/parquet/layout.h"

namespace nilas::worker {

/// Writes the rows of a group that no delete applies to, reporting each output, and then the group's position map.
void rewrite(const Inputs& inputs, const Layout& layout, const protocol::Request& request);

}  // namespace nilas::worker
