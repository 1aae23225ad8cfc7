#pragma once

#include "worker/rows/column.h"

namespace nilas::worker {

/// Whether a dictionary is likely to make a column smaller, judged by its first values.
bool dictionary_pays(std::span<const Column* const> start);

}  // namespace nilas::worker
