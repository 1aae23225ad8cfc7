#pragma once

#include <optional>

#include <parquet/column_page.h>
#include <parquet/properties.h>

#include "worker/parquet/chunk_statistics.h"
#include "worker/parquet/dictionary.h"
#include "worker/parquet/layout.h"
#include "worker/parquet/page_compressor.h"

namespace parquet {
class ColumnChunkMetaDataBuilder;
class PageWriter;
}  // namespace parquet

namespace nilas::worker {

/// Encodes one column of one row group into pages, in memory. It writes plain values or dictionary indexes, since
/// Iceberg's vectorized reader in Java knows no other encoding. The library's own writer takes three times as long.
class ChunkWriter {
 public:
  ChunkWriter(const Layout& layout, const parquet::WriterProperties& properties,
              const parquet::ColumnDescriptor& column, Shape shape, parquet::BloomFilter* bloom_filter);

  /// The rows from `first` up to `last`.
  void add(const Column& column, std::size_t first, std::size_t last);
  void end_page();
  /// After the last page has ended.
  void write_to(parquet::PageWriter& pages, parquet::ColumnChunkMetaDataBuilder& metadata);

  [[nodiscard]] std::size_t compressed_bytes() const { return compressed_bytes_; }
  /// Of the open page and the dictionary.
  [[nodiscard]] std::size_t uncompressed_bytes() const;
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  /// The rows that go in the open page next: one at least.
  std::size_t rows_that_fit(const Column& column, std::size_t first, std::size_t last);
  void add_to_page(const Column& column, std::size_t first, std::size_t last);
  [[nodiscard]] int index_bits() const;
  [[nodiscard]] std::size_t page_bytes() const;
  [[nodiscard]] std::size_t dictionary_bytes() const;
  void append_levels(const Buffer<std::uint32_t>& levels, Level greatest, Buffer<char>& out) const;
  void append_values(Buffer<char>& out);
  void keep_page(Buffer<char>& bytes, std::size_t rep_bytes, std::size_t level_bytes);

  const Layout& layout_;
  Shape shape_;
  bool is_boolean_;
  bool takes_originals_;
  PageCompressor compressor_;
  std::unique_ptr<ChunkStatistics> statistics_;
  std::optional<Dictionary> dictionary_;
  /// False from when the dictionary is full.
  bool uses_dictionary_;

  std::vector<std::unique_ptr<parquet::DataPage>> pages_;
  std::size_t compressed_bytes_ = 0;
  std::int64_t earlier_rows_ = 0;

  struct OpenPage {
    std::size_t rows = 0;
    std::size_t entries = 0;
    std::size_t values = 0;
    /// None for as long as every entry has a value.
    Buffer<std::uint32_t> defs;
    Buffer<std::uint32_t> reps;
    Buffer<char> plain;
    Buffer<std::uint32_t> indexes;
    /// The input's page that began at the same row.
    std::optional<StoredPage> original;
    bool is_full = false;
  } page_;
};

}  // namespace nilas::worker
