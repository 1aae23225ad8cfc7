#pragma once

#include <deque>
#include <memory>

#include "worker/parquet/conversion.h"
#include "worker/parquet/projection.h"

namespace parquet {
class ColumnReader;
}  // namespace parquet

namespace nilas::worker {

struct PageSource;

/// Reads one leaf through one row group, in whole rows.
class LeafReader {
 public:
  LeafReader(PageSource& page_source, const LeafSource& source, const Leaf& leaf);

  /// Reads until it has `rows` ready, or at least one and about `most_bytes`, and returns how many of the `rows` are.
  /// Throws when the column ends first.
  std::size_t fill(std::size_t rows, std::size_t most_bytes);
  /// Rows that are ready.
  Column take(std::size_t rows);
  /// Whether every row has been taken.
  bool is_exhausted();

 private:
  [[nodiscard]] std::size_t ready_rows() const;
  void read(std::size_t entries);
  template <typename ParquetType>
  void read_as(std::size_t entries);
  void translate_levels(std::size_t first);

  const LeafSource& source_;
  const Leaf& leaf_;
  /// Those whose first row has not been taken. It stays where it is when this moves.
  std::unique_ptr<std::deque<StoredPage>> stored_pages_ = std::make_unique<std::deque<StoredPage>>();
  std::size_t taken_rows_ = 0;
  /// Null when the file has nothing to read.
  std::shared_ptr<parquet::ColumnReader> reader_;
  std::optional<Conversion> conversion_;
  /// The longest value that one entry can stand for, however few bytes it takes in the file.
  std::shared_ptr<std::size_t> longest_value_ = std::make_shared<std::size_t>(1);
  bool same_levels_ = false;
  bool ended_ = false;
  /// It has a definition level for each entry.
  Column pending_;
  std::size_t started_rows_ = 0;
};

}  // namespace nilas::worker
