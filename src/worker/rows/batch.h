#pragma once

#include <vector>

#include "worker/rows/column.h"

namespace nilas::worker {

/// Some rows, in indexed columns.
struct Batch {
  std::size_t rows = 0;
  std::vector<Column> columns;

  [[nodiscard]] std::size_t bytes_of_rows(std::size_t first, std::size_t last) const;
  [[nodiscard]] std::size_t memory_bytes() const;
  /// About what each row takes.
  [[nodiscard]] Buffer<std::uint32_t> row_bytes() const;
};

struct RowRef {
  std::uint32_t batch = 0;
  std::uint32_t row = 0;
};

/// Copies rows of batches that have the same shapes, in the order given.
Batch gather(std::span<const Batch* const> batches, std::span<const RowRef> rows, std::size_t threads = 1);
/// The given rows of one batch, which are in ascending order.
Batch keep_rows(Batch batch, std::span<const RowRef> rows);

}  // namespace nilas::worker
