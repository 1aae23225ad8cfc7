#pragma once

#include <vector>

#include "worker/rows/row_set.h"
#include "worker/scratch_file.h"

/// A file that says where each row of a group's inputs lies in its outputs. It is cut into regions by input row, so
/// that it is written without a sort, and a few rows are looked up without reading the rest.
namespace nilas::worker {

/// Rows that follow one another in the inputs and in the outputs.
struct Move {
  std::int64_t output_row = 0;
  /// From the first row of the region.
  std::uint32_t input_offset = 0;
  /// A region's moves end at one without rows.
  std::uint32_t rows = 0;
};

class PositionMapWriter {
 public:
  PositionMapWriter(std::string path, std::int64_t input_rows);

  /// The input rows that the next output rows came from, each at most once.
  void add(std::span<const std::int64_t> input_rows);
  void finish();

 private:
  struct Region {
    std::vector<Move> waiting;
    std::int64_t written = 0;
  };
  void flush(std::size_t region);

  ScratchFile file_;
  int region_bits_;
  std::vector<Region> regions_;
  std::int64_t output_rows_ = 0;
};

/// Where the given input rows lie in the outputs; those that were dropped lie nowhere.
RowSet follow_rows(std::string path, const RowSet& input_rows, std::int64_t output_rows);

}  // namespace nilas::worker
