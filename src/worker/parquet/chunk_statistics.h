#pragma once

#include <memory>

#include <parquet/statistics.h>

#include "worker/rows/column.h"

namespace parquet {
class BloomFilter;
}

namespace nilas::worker {

/// What a file says of one column of a row group, and of each of its pages, for readers to skip them by.
class ChunkStatistics {
 public:
  virtual ~ChunkStatistics() = default;
  /// `bloom_filter` may be null. Without `has_bounds`, the statistics are empty.
  static std::unique_ptr<ChunkStatistics> make(const parquet::ColumnDescriptor& column, bool has_bounds,
                                               parquet::BloomFilter* bloom_filter);

  /// The open page has the values from `first` up to `last`. Those that it had before may be left out.
  virtual void add(const Column& column, std::size_t first, std::size_t last) = 0;
  virtual parquet::EncodedStatistics end_page(std::size_t nulls) = 0;
  virtual parquet::EncodedStatistics end_chunk() = 0;
};

}  // namespace nilas::worker
