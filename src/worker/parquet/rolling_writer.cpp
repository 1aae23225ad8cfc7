#include "worker/parquet/rolling_writer.h"

#include <ranges>

#include "worker/parquet/dictionary_choice.h"
#include "worker/threads.h"

namespace nilas::worker {
namespace {

constexpr std::int64_t usual_row_group_bytes = 128 * limits::mib;
/// Unless the table sets a size, a row group that has this much ends early: engines scan row groups in parallel, and
/// gain nothing from larger ones.
constexpr std::int64_t ample_row_group_rows = 1 << 20;
constexpr std::int64_t ample_row_group_bytes = 16 * limits::mib;

/// A file ends within a tenth of its target, or takes up to a fifth more to be the last.
constexpr std::int64_t near_divisor = 10;
constexpr double most_overshoot = 1.2;

}  // namespace

void RollingWriter::write(Batch batch) {
  if (batch.rows == 0) return;
  waiting_bytes_ += batch.bytes_of_rows(0, batch.rows) + (batch.columns.size() * sizeof(Column));
  waiting_.push_back(std::move(batch));
  while (waiting_bytes_ >= 2 * context_.budget.batch_bytes()) write_some();
}

void RollingWriter::finish() {
  while (!waiting_.empty()) write_some();
  if (file_) end_file();
}

void RollingWriter::write_some() {
  if (!file_) open_file();
  const std::int64_t limit = row_group_limit();
  // Rows take no more room in a file than in memory, so this does not overshoot by much.
  const std::vector<Slice> slices = take_slices(std::max(limit - row_group_bytes(), limit / 32));
  file_->write(slices);
  for (const auto& [batch, first, last] : slices) {
    rows_in_file_ += static_cast<std::int64_t>(last - first);
    rows_written_ += static_cast<std::int64_t>(last - first);
    waiting_bytes_ -= batch->bytes_of_rows(first, last);
    next_row_ = last % batch->rows;
    if (next_row_ != 0) break;
    waiting_bytes_ -= batch->columns.size() * sizeof(Column);
    waiting_.pop_front();
  }

  const FileWriter::RowGroupSize size = file_->row_group_size();
  const bool is_ample =
      !layout_.row_group_bytes && size.rows >= ample_row_group_rows && row_group_bytes() >= ample_row_group_bytes;
  if (is_ample || row_group_bytes() >= row_group_limit() ||
      std::cmp_greater(size.memory_bytes, context_.budget.writer_bytes())) {
    end_row_group();
  }
}

void RollingWriter::open_file() {
  std::vector<ColumnSettings> columns = options_.columns;
  const bool is_large = waiting_bytes_ >= context_.budget.batch_bytes();
  for_each_parallel(columns.size(), is_large ? context_.budget.threads : 1, [&](std::size_t i) {
    if (columns[i].dictionary) return;
    std::vector<const Column*> start;
    start.reserve(waiting_.size());
    for (const Batch& batch : waiting_) start.push_back(&batch.columns[i]);
    columns[i].dictionary = dictionary_pays(start);
  });
  file_.emplace(context_, layout_, columns);
}

void RollingWriter::end_row_group() {
  const FileWriter::RowGroupSize size = file_->row_group_size();
  const std::int64_t before = file_->bytes();
  file_->end_row_group();
  const auto came_to = static_cast<double>(file_->bytes() - before - size.compressed_bytes);
  compression_ = std::clamp(came_to / static_cast<double>(size.uncompressed_bytes + 1), 0.0, 1.0);

  const std::int64_t target = options_.target_file_bytes;
  if (file_->bytes() >= target - (target / near_divisor) && !takes_the_rest()) end_file();
}

void RollingWriter::end_file() {
  options_.on_file(file_->finish());
  file_.reset();
  rows_in_file_ = 0;
}

/// At least one row.
std::vector<Slice> RollingWriter::take_slices(std::size_t most_bytes) {
  std::vector<Slice> slices;
  for (const Batch& batch : waiting_) {
    const std::size_t first = slices.empty() ? next_row_ : 0;
    const auto ends = std::views::iota(first + 1, batch.rows + 1);
    const auto fits = [&](std::size_t last) { return batch.bytes_of_rows(first, last) <= most_bytes; };
    const std::size_t rows = fits(batch.rows) ? ends.size() : *std::ranges::partition_point(ends, fits) - first - 1;
    if (rows > 0 || slices.empty()) slices.push_back({&batch, first, first + std::max<std::size_t>(rows, 1)});
    if (rows < ends.size()) break;
    most_bytes -= batch.bytes_of_rows(first, batch.rows);
  }
  return slices;
}

/// An estimate, for the open row group.
std::int64_t RollingWriter::row_group_bytes() const {
  const FileWriter::RowGroupSize size = file_->row_group_size();
  return size.compressed_bytes + static_cast<std::int64_t>(static_cast<double>(size.uncompressed_bytes) * compression_);
}

std::int64_t RollingWriter::row_group_limit() const {
  const std::int64_t limit = layout_.row_group_bytes.value_or(usual_row_group_bytes);
  const std::int64_t room = options_.target_file_bytes - file_->bytes();
  return takes_the_rest() ? limit : std::clamp<std::int64_t>(room, 1, limit);
}

/// Whether the rows that are left would fit in the open file, going by those in it.
bool RollingWriter::takes_the_rest() const {
  const auto bytes = static_cast<double>(file_->bytes() + row_group_bytes());
  const auto target = static_cast<double>(options_.target_file_bytes);
  const auto rows = static_cast<double>(rows_in_file_ + options_.rows - rows_written_);
  return 2 * bytes > target && bytes * rows <= target * most_overshoot * static_cast<double>(rows_in_file_);
}

}  // namespace nilas::worker
