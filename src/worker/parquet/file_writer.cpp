#include "worker/parquet/file_writer.h"

#include <numeric>

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/statistics.h>

#include "base/error.h"
#include "worker/parquet/column_metrics.h"
#include "worker/parquet/file_schema.h"
#include "worker/scratch_file.h"
#include "worker/threads.h"

namespace nilas::worker {
namespace {

using arrow::Compression;

constexpr int usual_zstd_level = 3;
/// Numbers and dictionary indexes come out as small at this level, and sooner.
constexpr int quick_zstd_level = 1;
constexpr std::size_t parallel_bytes = 256 * limits::kib;

class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(const std::string& folder) : file_(folder + '/' + name_) {}

  /// Parquet's writer passes the exception on, which keeps its kind.
  arrow::Status Write(const void* data, std::int64_t size) override {
    file_.append({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    return arrow::Status::OK();
  }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return file_.size(); }
  [[nodiscard]] bool closed() const override { return false; }
  arrow::Status Close() override { return arrow::Status::OK(); }

  [[nodiscard]] std::int64_t size() const { return file_.size(); }
  void announce() const { report(protocol::Grew{name_, file_.size()}); }

 private:
  std::string name_ = next_scratch_name();
  ScratchFile file_;
};

Compression::type codec_named(std::string_view name) {
  if (name == "uncompressed" || name == "none") return Compression::UNCOMPRESSED;
  if (name == "snappy") return Compression::SNAPPY;
  if (name == "gzip") return Compression::GZIP;
  if (name == "brotli") return Compression::BROTLI;
  if (name == "lz4") return Compression::LZ4_HADOOP;
  return name == "lz4_raw" ? Compression::LZ4 : Compression::ZSTD;
}

void set_compression(const Layout& layout, parquet::WriterProperties::Builder& builder) {
  using arrow::util::Codec;
  const Compression::type codec = codec_named(layout.codec);
  builder.compression(codec);
  if (codec != Compression::ZSTD && codec != Compression::GZIP && codec != Compression::BROTLI) return;
  constexpr int usual_level = 6;
  const int level = layout.compression_level.value_or(codec == Compression::ZSTD ? usual_zstd_level : usual_level);
  builder.compression_level(
      std::clamp(level, *Codec::MinimumCompressionLevel(codec), *Codec::MaximumCompressionLevel(codec)));
}

std::shared_ptr<parquet::WriterProperties> properties_of(const Layout& layout, std::span<const ColumnSettings> columns,
                                                         const parquet::SchemaDescriptor& schema,
                                                         arrow::MemoryPool& pool) {
  parquet::WriterProperties::Builder builder;
  builder.memory_pool(&pool)
      ->data_pagesize(layout.page_bytes)
      ->max_rows_per_page(layout.page_rows)
      ->dictionary_pagesize_limit(layout.dictionary_bytes)
      ->data_page_version(layout.version_2_pages ? parquet::ParquetDataPageVersion::V2
                                                 : parquet::ParquetDataPageVersion::V1)
      // Iceberg's vectorized reader in Java knows no encodings but this and dictionaries.
      ->encoding(parquet::Encoding::PLAIN)
      ->max_statistics_size(ColumnMetrics::longest_statistic_bytes)
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->enable_page_checksum();
  set_compression(layout, builder);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto path = schema.Column(static_cast<int>(i))->path();
    if (columns[i].dictionary == false) builder.disable_dictionary(path);
    const bool is_plain_text = columns[i].dictionary == false && layout.leaves[i].physical == Physical::bytes;
    if (!layout.compression_level && codec_named(layout.codec) == Compression::ZSTD && !is_plain_text) {
      builder.compression_level(path, quick_zstd_level);
    }
    if (!columns[i].statistics) builder.disable_statistics(path);
    if (const auto& bloom = columns[i].bloom_filter) {
      builder.enable_bloom_filter(path, {.ndv = bloom->distinct_values, .fpp = bloom->false_positives});
    }
  }
  return builder.build();
}

template <typename ParquetType>
void write_as(parquet::ColumnWriter& writer, const Column& column, const Slice& slice) {
  using T = ParquetType::c_type;
  const std::size_t entry = column.first_entry(slice.first);
  const std::size_t entries = column.first_entry(slice.last) - entry;
  const std::size_t first = column.first_value(slice.first);
  const std::size_t count = column.first_value(slice.last) - first;

  Buffer<Level> all_defined;
  if (column.defs.empty()) std::fill_n(all_defined.extend(entries), entries, column.shape.max_def);
  const Level* defs = column.defs.empty() ? all_defined.data() : column.defs.data() + entry;
  const Level* reps = column.reps.empty() ? nullptr : column.reps.data() + entry;

  Buffer<T> views;
  if constexpr (!std::is_arithmetic_v<T>) {
    // Parquet's statistics take a null pointer for no value, and a column of empty strings has no bytes to point into.
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(column.bytes.empty() ? "" : column.bytes.data());
    views.resize(count);
    for (std::size_t i = 0, start = column.first_byte(first); i < count; ++i) {
      if constexpr (std::same_as<T, parquet::ByteArray>) {
        views[i] = T(static_cast<std::uint32_t>(column.ends[first + i] - start), bytes + start);
        start = column.ends[first + i];
      } else {
        views[i] = T(bytes + start + (i * column.shape.width));
      }
    }
  }
  const T none{};
  const T* values = std::is_arithmetic_v<T> ? column.as<T>() + first : views.data();
  static_cast<parquet::TypedColumnWriter<ParquetType>&>(writer).WriteBatch(static_cast<std::int64_t>(entries), defs,
                                                                           reps, count > 0 ? values : &none);
}

void write_column(parquet::ColumnWriter& writer, const Column& column, const Slice& slice) {
  switch (writer.type()) {
    case parquet::Type::BOOLEAN: return write_as<parquet::BooleanType>(writer, column, slice);
    case parquet::Type::INT32: return write_as<parquet::Int32Type>(writer, column, slice);
    case parquet::Type::INT64: return write_as<parquet::Int64Type>(writer, column, slice);
    case parquet::Type::FLOAT: return write_as<parquet::FloatType>(writer, column, slice);
    case parquet::Type::DOUBLE: return write_as<parquet::DoubleType>(writer, column, slice);
    case parquet::Type::BYTE_ARRAY: return write_as<parquet::ByteArrayType>(writer, column, slice);
    default: return write_as<parquet::FLBAType>(writer, column, slice);
  }
}

ColumnMetrics::Chunk describe(const parquet::ColumnChunkMetaData& chunk) {
  ColumnMetrics::Chunk described{.bytes = chunk.total_compressed_size()};
  if (const std::shared_ptr<parquet::EncodedStatistics> statistics = chunk.encoded_statistics()) {
    described.has_statistics = true;
    if (statistics->has_min) described.min = statistics->min();
    if (statistics->has_max) described.max = statistics->max();
  }
  return described;
}

}  // namespace

struct FileWriter::State {
  const Context& context;
  const Layout& layout;
  arrow::ProxyMemoryPool pool{arrow::system_memory_pool()};
  std::shared_ptr<Sink> sink = std::make_shared<Sink>(context.scratch_folder);
  std::unique_ptr<parquet::ParquetFileWriter> file;
  parquet::RowGroupWriter* row_group = nullptr;
  std::vector<ColumnMetrics> metrics;
  std::vector<std::int64_t> row_group_offsets;
};

FileWriter::FileWriter(const Context& context, const Layout& layout, std::span<const ColumnSettings> columns)
    : state_(new State{context, layout}) {
  const std::shared_ptr<parquet::schema::GroupNode> root = file_schema(layout.fields);
  parquet::SchemaDescriptor schema;
  schema.Init(root);
  state_->file =
      parquet::ParquetFileWriter::Open(state_->sink, root, properties_of(layout, columns, schema, state_->pool));
  for (std::size_t i = 0; i < columns.size(); ++i) state_->metrics.emplace_back(layout.leaves[i], columns[i].metrics);
}

FileWriter::~FileWriter() = default;

void FileWriter::write(std::span<const Slice> slices) {
  State& state = *state_;
  if (state.row_group == nullptr) {
    state.row_group = state.file->AppendBufferedRowGroup();
    state.row_group_offsets.push_back(bytes());
  }
  // The largest go first, so that the threads end together.
  std::vector<std::pair<std::size_t, int>> by_size(state.metrics.size());
  std::size_t total = 0;
  for (int i = 0; i < std::ssize(by_size); ++i) {
    by_size[i].second = i;
    for (const auto& [batch, first, last] : slices) by_size[i].first += batch->columns[i].bytes_of_rows(first, last);
    total += by_size[i].first;
  }
  std::ranges::sort(by_size, std::greater());
  for_each_parallel(by_size.size(), total < parallel_bytes ? 1 : state.context.budget.threads, [&](std::size_t turn) {
    const int i = by_size[turn].second;
    for (const Slice& slice : slices) {
      write_column(*state.row_group->column(i), slice.batch->columns[i], slice);
      state.metrics[i].add_rows(slice.batch->columns[i], slice.first, slice.last);
    }
  });
}

void FileWriter::end_row_group() {
  if (state_->row_group == nullptr) return;
  std::exchange(state_->row_group, nullptr)->Close();
  state_->sink->announce();
}

FileWriter::RowGroupSize FileWriter::row_group_size() const {
  const parquet::RowGroupWriter* row_group = state_->row_group;
  if (row_group == nullptr) return {};
  const parquet::RowGroupWriter::BufferedStats buffered = row_group->estimated_buffered_stats();
  return {.rows = row_group->num_rows(),
          .compressed_bytes = row_group->total_compressed_bytes() + row_group->total_compressed_bytes_written(),
          .uncompressed_bytes = buffered.value_bytes + buffered.dict_bytes,
          .memory_bytes = state_->pool.bytes_allocated()};
}

std::int64_t FileWriter::bytes() const {
  return state_->sink->size();
}

iceberg::ContentFile FileWriter::finish() {
  State& state = *state_;
  end_row_group();
  state.file->Close();
  state.sink->announce();

  const std::shared_ptr<parquet::FileMetaData> footer = state.file->metadata();
  iceberg::ContentFile file{.content = state.layout.content,
                            .format = "PARQUET",
                            .record_count = footer->num_rows(),
                            .size_bytes = bytes(),
                            .split_offsets = state.row_group_offsets};
  for (int index = 0; index < footer->num_row_groups(); ++index) {
    const std::unique_ptr<parquet::RowGroupMetaData> row_group = footer->RowGroup(index);
    for (int i = 0; i < row_group->num_columns(); ++i) state.metrics[i].add_chunk(describe(*row_group->ColumnChunk(i)));
  }
  for (const ColumnMetrics& column : state.metrics) column.write_to(file.metrics);
  return file;
}

}  // namespace nilas::worker
