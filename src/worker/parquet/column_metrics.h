#pragma once

#include "worker/parquet/layout.h"

namespace nilas::worker {

/// Works out what the manifest says of one column of a file. It looks at values only where Parquet's own statistics
/// fall short: those have no NaN counts, blur the sign of zero and drop long strings.
class ColumnMetrics {
 public:
  /// The longest bound that Parquet's statistics keep.
  static constexpr std::size_t longest_statistic_bytes = 4096;

  ColumnMetrics(const Leaf& leaf, MetricsMode mode) : leaf_(leaf), mode_(mode) {}

  /// The rows from `first` up to `last` have been written.
  void add_rows(const Column& column, std::size_t first, std::size_t last);

  /// What the footer says of the column in one row group. Bounds are as values lie in a `Column`.
  struct Chunk {
    std::int64_t bytes = 0;
    bool has_statistics = false;
    std::optional<std::string> min;
    std::optional<std::string> max;
  };
  void add_chunk(const Chunk& chunk);

  void write_to(iceberg::Metrics& metrics) const;

 private:
  void include(const iceberg::ValueView& value);
  template <typename Float>
  void add_floats(std::span<const Float> values);

  const Leaf& leaf_;
  MetricsMode mode_;
  std::int64_t bytes_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t values_ = 0;
  std::int64_t nans_ = 0;
  bool bounds_known_ = true;
  iceberg::Value min_;
  iceberg::Value max_;
};

}  // namespace nilas::worker
