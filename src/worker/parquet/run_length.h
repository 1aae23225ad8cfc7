#pragma once

#include <cstdint>

#include "worker/rows/buffer.h"

/// Parquet's hybrid of runs and packed bits, for levels and dictionary indexes.
namespace nilas::worker {

void append_run(std::uint32_t value, std::size_t count, int bit_width, Buffer<char>& out);
/// Each value must fit in `bit_width`, which is from 1 to 32.
void append_runs(std::span<const std::uint32_t> values, int bit_width, Buffer<char>& out);

}  // namespace nilas::worker
