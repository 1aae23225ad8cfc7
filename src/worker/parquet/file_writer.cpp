#include "worker/parquet/file_writer.h"

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <parquet/bloom_filter_writer.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/page_index.h>

#include "worker/parquet/chunk_writer.h"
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
                                                         const parquet::SchemaDescriptor& schema) {
  parquet::WriterProperties::Builder builder;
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
  std::shared_ptr<Sink> sink = std::make_shared<Sink>(context.scratch_folder);
  parquet::SchemaDescriptor schema;
  std::shared_ptr<parquet::WriterProperties> properties;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer;
  std::unique_ptr<parquet::PageIndexBuilder> page_index;
  std::unique_ptr<parquet::BloomFilterBuilder> bloom_filters;
  std::vector<ColumnMetrics> metrics;
  std::vector<std::int64_t> row_group_offsets;

  /// Of the open row group, if there is one.
  std::vector<ChunkWriter> chunks;
  std::int64_t rows = 0;

  void start_row_group() {
    row_group_offsets.push_back(sink->size());
    bloom_filters->AppendRowGroup();
    chunks.reserve(schema.num_columns());
    for (int i = 0; i < schema.num_columns(); ++i) {
      const parquet::ColumnDescriptor& column = *schema.Column(i);
      parquet::BloomFilter* filter =
          properties->bloom_filter_options(column.path()) ? bloom_filters->CreateBloomFilter(i) : nullptr;
      chunks.emplace_back(layout, *properties, column, layout.leaves[i].shape, filter);
    }
  }

  void write_chunk(int index, parquet::ColumnChunkMetaDataBuilder& metadata) {
    const auto path = schema.Column(index)->path();
    parquet::ColumnIndexBuilder* bounds =
        properties->statistics_enabled(path) ? page_index->GetColumnIndexBuilder(index) : nullptr;
    const auto pages = parquet::PageWriter::Open(
        sink, properties->compression(path), &metadata, -1, -1, arrow::system_memory_pool(),
        /*buffered_row_group=*/false, nullptr, nullptr, /*page_write_checksum_enabled=*/true, bounds,
        page_index->GetOffsetIndexBuilder(index), arrow::util::CodecOptions(properties->compression_level(path)));
    chunks[index].write_to(*pages, metadata);
  }
};

FileWriter::FileWriter(const Context& context, const Layout& layout, std::span<const ColumnSettings> columns)
    : state_(new State{context, layout}) {
  State& state = *state_;
  state.schema.Init(file_schema(layout.fields));
  state.properties = properties_of(layout, columns, state.schema);
  state.footer = parquet::FileMetaDataBuilder::Make(&state.schema, state.properties);
  state.page_index = parquet::PageIndexBuilder::Make(&state.schema);
  state.bloom_filters = parquet::BloomFilterBuilder::Make(&state.schema, state.properties.get());
  for (std::size_t i = 0; i < columns.size(); ++i) state.metrics.emplace_back(layout.leaves[i], columns[i].metrics);
  PARQUET_THROW_NOT_OK(state.sink->Write("PAR1", 4));
}

FileWriter::~FileWriter() = default;

void FileWriter::write(std::span<const Slice> slices) {
  State& state = *state_;
  if (state.chunks.empty()) state.start_row_group();
  for (const Slice& slice : slices) state.rows += static_cast<std::int64_t>(slice.last - slice.first);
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
      state.chunks[i].add(slice.batch->columns[i], slice.first, slice.last);
      state.metrics[i].add_rows(slice.batch->columns[i], slice.first, slice.last);
    }
  });
}

void FileWriter::end_row_group() {
  State& state = *state_;
  if (state.chunks.empty()) return;
  const bool is_large = std::cmp_greater(row_group_size().uncompressed_bytes, parallel_bytes);
  for_each_parallel(state.chunks.size(), is_large ? state.context.budget.threads : 1,
                    [&](std::size_t i) { state.chunks[i].end_page(); });
  parquet::RowGroupMetaDataBuilder& row_group = *state.footer->AppendRowGroup();
  state.page_index->AppendRowGroup();
  for (int i = 0; i < std::ssize(state.chunks); ++i) {
    state.write_chunk(i, *row_group.NextColumnChunk());
  }
  state.sink->announce();
  row_group.set_num_rows(std::exchange(state.rows, 0));
  row_group.Finish(bytes() - state.row_group_offsets.back());
  state.chunks.clear();
}

FileWriter::RowGroupSize FileWriter::row_group_size() const {
  RowGroupSize size{.rows = state_->rows};
  for (const ChunkWriter& chunk : state_->chunks) {
    size.compressed_bytes += static_cast<std::int64_t>(chunk.compressed_bytes());
    size.uncompressed_bytes += static_cast<std::int64_t>(chunk.uncompressed_bytes());
    size.memory_bytes += static_cast<std::int64_t>(chunk.memory_bytes());
  }
  return size;
}

std::int64_t FileWriter::bytes() const {
  return state_->sink->size();
}

iceberg::ContentFile FileWriter::finish() {
  State& state = *state_;
  end_row_group();
  state.footer->SetIndexLocations(parquet::IndexKind::kBloomFilter, state.bloom_filters->WriteTo(state.sink.get()));
  state.page_index->Finish();
  const parquet::PageIndexBuilder::WriteResult indexes = state.page_index->WriteTo(state.sink.get());
  state.footer->SetIndexLocations(parquet::IndexKind::kColumnIndex, indexes.column_index_locations);
  state.footer->SetIndexLocations(parquet::IndexKind::kOffsetIndex, indexes.offset_index_locations);
  const std::unique_ptr<parquet::FileMetaData> footer = state.footer->Finish();
  parquet::WriteFileMetaData(*footer, state.sink.get());
  state.sink->announce();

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
