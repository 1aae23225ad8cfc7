#include "worker/parquet/file_reader.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <parquet/file_reader.h>

#include "base/error.h"
#include "worker/parquet/leaf_reader.h"
#include "worker/parquet/page_source.h"

namespace nilas::worker {
namespace {

constexpr std::size_t most_batch_rows = 16'384;
constexpr std::size_t least_buffer_bytes = 16 * limits::kib;
constexpr std::size_t most_buffer_bytes = limits::mib;
/// A buffer, a page and a dictionary of the usual sizes.
constexpr std::size_t usual_column_bytes = 4 * limits::mib;
constexpr std::size_t usual_compression_ratio = 8;

class ObjectFile final : public arrow::io::RandomAccessFile {
 public:
  ObjectFile(storage::ObjectStore& store, const protocol::StoredFile& file) : store_(store), file_(file) {}

  arrow::Result<std::int64_t> GetSize() override { return file_.content.size; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  [[nodiscard]] bool closed() const override { return false; }
  arrow::Status Close() override { return arrow::Status::OK(); }

  arrow::Status Seek(std::int64_t position) override {
    if (position < 0 || position > file_.content.size) return arrow::Status::IOError("It points past its own end");
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<std::int64_t> Read(std::int64_t count, void* out) override {
    count = std::clamp<std::int64_t>(count, 0, file_.content.size - position_);
    try {
      storage::ContentReader reader(store_, file_.key, file_.content, {position_, count});
      auto* to = static_cast<char*>(out);
      for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) to = std::ranges::copy(piece, to).out;
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
    position_ += count;
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t count) override {
    std::string bytes(std::clamp<std::int64_t>(count, 0, file_.content.size - position_), '\0');
    ARROW_RETURN_NOT_OK(Read(std::ssize(bytes), bytes.data()));
    return arrow::Buffer::FromString(std::move(bytes));
  }

 private:
  storage::ObjectStore& store_;
  const protocol::StoredFile& file_;
  std::int64_t position_ = 0;
};

/// A small file is read whole, and a large one through a buffer for each column.
PageSource open(const Context& context, const protocol::StoredFile& file, std::size_t leaves) {
  parquet::ReaderProperties properties(arrow::system_memory_pool());
  properties.set_page_checksum_verification(true);
  if (std::cmp_less_equal(file.content.size, context.budget.batch_bytes())) {
    auto bytes = arrow::Buffer::FromString(storage::read_content(context.store, file.key, file.content));
    return {std::make_shared<arrow::io::BufferReader>(std::move(bytes)), properties};
  }
  properties.enable_buffered_stream();
  properties.set_buffer_size(static_cast<std::int64_t>(
      std::clamp(context.budget.reader_bytes() / 4 / leaves, least_buffer_bytes, most_buffer_bytes)));
  return {std::make_shared<ObjectFile>(context.store, file), properties};
}

class FileReader {
 public:
  FileReader(const Context& context, const protocol::StoredFile& file, const ReadOptions& options)
      : leaves_(options.leaves),
        batch_bytes_(context.budget.batch_bytes()),
        pages_(open(context, file, leaves_.size())),
        file_(parquet::ParquetFileReader::Open(pages_.file, pages_.properties)),
        sources_(project(*file_->metadata()->schema(), leaves_, context.table,
                         options.identities != nullptr ? *options.identities : no_identities)) {
    pages_.reads_zstd_itself =
        !file_->metadata()->is_encryption_algorithm_set() &&
        !file_->metadata()->writer_version().VersionLt(parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
    for (std::size_t i = 0; options.identities == nullptr && i < leaves_.size(); ++i) {
      if (!sources_[i].has_values) fail(ErrorKind::unsupported, "it lacks the column {}", leaves_[i].field().name);
    }
    iceberg::Int128 rows = 0;
    for (int i = 0; i < file_->metadata()->num_row_groups(); ++i) {
      rows += static_cast<std::uint64_t>(file_->metadata()->RowGroup(i)->num_rows());
    }
    if (rows != options.rows) {
      fail(ErrorKind::unsupported, "it has {} rows, but its manifest says {}", rows, options.rows);
    }
  }

  std::optional<Batch> next() {
    while (rows_left_ == 0) {
      if (!std::ranges::all_of(readers_, &LeafReader::is_exhausted)) {
        fail(ErrorKind::corrupt, "a column has more rows than its row group");
      }
      if (next_row_group_ == file_->metadata()->num_row_groups()) return std::nullopt;
      start_row_group();
    }
    Batch batch{.rows = std::min(rows_left_, batch_rows_)};
    for (std::size_t i = 0; i < readers_.size(); ++i) batch.rows = readers_[i].fill(batch.rows, shares_[i]);
    // Room for the columns that callers add.
    batch.columns.reserve(readers_.size() + 2);
    for (LeafReader& reader : readers_) batch.columns.push_back(reader.take(batch.rows));
    rows_left_ -= batch.rows;
    batch_rows_ = std::min(2 * batch.rows, most_rows_);
    return batch;
  }

 private:
  /// Sizes batches from the footer. A column that proves larger than its share cuts a batch short.
  void start_row_group() {
    readers_.clear();
    readers_.reserve(leaves_.size());
    pages_.row_group = file_->RowGroup(next_row_group_++);
    rows_left_ = pages_.row_group->metadata()->num_rows();
    if (rows_left_ == 0) return;
    shares_.clear();
    std::size_t row_bytes = 0;
    for (std::size_t i = 0; i < leaves_.size(); ++i) {
      readers_.emplace_back(pages_, sources_[i], leaves_[i]);
      std::size_t bytes = leaves_[i].shape.width + sizeof(std::uint32_t);
      if (sources_[i].has_values && (leaves_[i].shape.width == 0 || leaves_[i].shape.max_rep > 0)) {
        const auto chunk = pages_.row_group->metadata()->ColumnChunk(*sources_[i].column);
        const auto per_row = [&](std::size_t total) { return std::min(total / rows_left_, batch_bytes_); };
        bytes += per_row(chunk->total_uncompressed_size()) + (per_row(chunk->num_values()) * bytes);
      }
      shares_.push_back(bytes);
      row_bytes += bytes;
    }
    batch_rows_ = most_rows_ = std::clamp<std::size_t>(batch_bytes_ / row_bytes, 1, most_batch_rows);
    for (std::size_t& share : shares_) share = 2 * std::max(share * most_rows_, batch_bytes_ / leaves_.size());
  }

  static inline const Identities no_identities;

  std::span<const Leaf> leaves_;
  std::size_t batch_bytes_;
  PageSource pages_;
  std::unique_ptr<parquet::ParquetFileReader> file_;
  std::vector<LeafSource> sources_;
  int next_row_group_ = 0;
  std::vector<LeafReader> readers_;
  /// The bytes that each leaf may take of a batch.
  std::vector<std::size_t> shares_;
  std::size_t rows_left_ = 0;
  std::size_t most_rows_ = 0;
  std::size_t batch_rows_ = 0;
};

}  // namespace

void read_parquet(const Context& context, const protocol::StoredFile& file, const ReadOptions& options,
                  const BatchSink& sink) {
  const Reading reading(file.uri);
  std::optional<FileReader> reader;
  const auto next = [&] {
    try {
      if (!reader) reader.emplace(context, file, options);
      return reader->next();
    } catch (const std::exception&) {
      rethrow_naming(file.uri);
    }
  };
  while (std::optional<Batch> batch = next()) sink(std::move(*batch));
}

std::size_t parallel_readers(const Budget& budget, std::int64_t file_bytes, std::size_t leaves) {
  const std::size_t each = std::min(file_bytes * usual_compression_ratio, leaves * usual_column_bytes);
  return std::clamp<std::size_t>(budget.reader_bytes() / (each + 1), 1, budget.threads);
}

}  // namespace nilas::worker
