#pragma once

#include "worker/inputs.h"

namespace nilas::worker {

/// Reports the first of the inputs' live rows, and takes their number off `wanted`.
void preview(const Inputs& inputs, std::int64_t& wanted);

}  // namespace nilas::worker
