#pragma once

#include "worker/rows/batch.h"
#include "worker/rows/leaf.h"

namespace nilas::worker {

/// One row for people to look at: a value for each field, whose `leaves` are the batch's columns. A struct is an object
/// by name, and a map a list of pairs. What is long is cut short, and ends in an ellipsis.
json::array row_json(const std::vector<iceberg::Field>& fields, std::span<const Leaf> leaves, const Batch& batch,
                     std::size_t row);

}  // namespace nilas::worker
