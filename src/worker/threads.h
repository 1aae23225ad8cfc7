#pragma once

#include <functional>

#include "base/parallel.h"
#include "worker/rows/batch.h"

namespace nilas::worker {

using BatchSink = std::function<void(Batch)>;

/// Runs `produce` for each index below `count` on other threads, and hands the batches to `consume` on this one, in
/// order. Each thread gets at most about `ahead_bytes` ahead. An exception from either ends both.
void produce_in_order(std::size_t count, std::size_t threads, std::size_t ahead_bytes,
                      const std::function<void(std::size_t, const BatchSink&)>& produce, const BatchSink& consume);

}  // namespace nilas::worker
