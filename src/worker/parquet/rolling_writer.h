#pragma once

#include <deque>
#include <functional>

#include "worker/parquet/file_writer.h"

namespace nilas::worker {

/// Cuts a stream of rows into row groups, and into files of about a target size.
class RollingWriter {
 public:
  struct Options {
    std::int64_t target_file_bytes = 0;
    /// How many will be written, so that the last few do not get a file of their own.
    std::int64_t rows = 0;
    /// In place of the layout's.
    std::vector<ColumnSettings> columns;
    std::function<void(iceberg::ContentFile)> on_file;
  };

  RollingWriter(const Context& context, const Layout& layout, Options options)
      : context_(context), layout_(layout), options_(std::move(options)) {}

  void write(Batch batch);
  void finish();

 private:
  void write_some();
  void open_file();
  void end_row_group();
  void end_file();
  std::vector<Slice> take_slices(std::size_t most_bytes);
  [[nodiscard]] std::int64_t row_group_bytes() const;
  [[nodiscard]] std::int64_t row_group_limit() const;
  [[nodiscard]] bool takes_the_rest() const;

  const Context& context_;
  const Layout& layout_;
  Options options_;

  std::deque<Batch> waiting_;
  /// The first row of the first batch that is still to be written.
  std::size_t next_row_ = 0;
  std::size_t waiting_bytes_ = 0;

  std::optional<FileWriter> file_;
  std::int64_t rows_in_file_ = 0;
  std::int64_t rows_written_ = 0;
  /// What the bytes that were not yet compressed came to, when the last row group ended.
  double compression_ = 1;
};

}  // namespace nilas::worker
