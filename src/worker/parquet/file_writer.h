#pragma once

#include <memory>

#include "worker/context.h"
#include "worker/parquet/layout.h"
#include "worker/rows/batch.h"

namespace nilas::worker {

/// The rows of a batch from `first` up to `last`. The batch may have more columns than the layout has leaves.
struct Slice {
  const Batch* batch = nullptr;
  std::size_t first = 0;
  std::size_t last = 0;
};

/// Writes one Parquet file to the scratch folder, and tells the server as it grows.
class FileWriter {
 public:
  /// `columns` takes the place of the layout's, with each choice of a dictionary made.
  FileWriter(const Context& context, const Layout& layout, std::span<const ColumnSettings> columns);
  ~FileWriter();

  /// Adds to the open row group, or a new one, with the columns in parallel.
  void write(std::span<const Slice> slices);
  void end_row_group();

  struct RowGroupSize {
    std::int64_t rows = 0;
    std::int64_t compressed_bytes = 0;
    /// Of the pages and dictionaries that are still being filled.
    std::int64_t uncompressed_bytes = 0;
    std::int64_t memory_bytes = 0;
  };
  /// Of the one that is open.
  [[nodiscard]] RowGroupSize row_group_size() const;
  /// Without the open row group.
  [[nodiscard]] std::int64_t bytes() const;

  /// What the manifest will say, but for the path, the partition and the sort order.
  iceberg::ContentFile finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace nilas::worker
