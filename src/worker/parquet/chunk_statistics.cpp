#include "worker/parquet/chunk_statistics.h"

#include <climits>

#include <arrow/memory_pool.h>
#include <parquet/bloom_filter_writer.h>
#include <parquet/schema.h>

#include "worker/parquet/column_metrics.h"

namespace nilas::worker {
namespace {

/// Leaves out the strings whose first byte shows that they are neither the least nor the greatest.
void keep_extremes(Buffer<parquet::ByteArray>& strings) {
  const auto start = [](const parquet::ByteArray& string) { return string.len == 0 ? -1 : int{*string.ptr}; };
  int least = INT_MAX;
  int greatest = INT_MIN;
  std::size_t kept = 0;
  for (const parquet::ByteArray& string : strings) {
    least = std::min(least, start(string));
    greatest = std::max(greatest, start(string));
    strings[kept] = string;
    kept += start(string) == least || start(string) == greatest ? 1 : 0;
  }
  strings.resize(kept);
}

template <typename ParquetType>
class TypedChunkStatistics final : public ChunkStatistics {
 public:
  TypedChunkStatistics(const parquet::ColumnDescriptor& column, bool has_bounds, parquet::BloomFilter* bloom_filter)
      : column_(column), bloom_filter_(bloom_filter) {
    if (!has_bounds || column.sort_order() == parquet::SortOrder::UNKNOWN) return;
    page_ = parquet::MakeStatistics<ParquetType>(&column, arrow::system_memory_pool());
    chunk_ = parquet::MakeStatistics<ParquetType>(&column, arrow::system_memory_pool());
  }

  void add(const Column& column, std::size_t first, std::size_t last) override {
    Buffer<T> views = views_of(column, first, last);
    std::span<const T> values = std::is_arithmetic_v<T> ? std::span(column.as<T>() + first, last - first) : views;
    if constexpr (!std::same_as<T, bool>) {
      if (bloom_filter_ != nullptr) {
        parquet::TypedBloomFilterWriter<ParquetType>(&column_, bloom_filter_).Update(values.data(), std::ssize(values));
      }
    }
    if (!page_ || values.empty()) return;
    if constexpr (std::same_as<T, parquet::ByteArray>) {
      keep_extremes(views);
      values = views;
    }
    page_->Update(values.data(), std::ssize(values), 0);
  }

  parquet::EncodedStatistics end_page(std::size_t nulls) override {
    if (!page_) return {};
    page_->IncrementNullCount(static_cast<std::int64_t>(nulls));
    parquet::EncodedStatistics encoded = encode(*page_);
    chunk_->Merge(*page_);
    page_->Reset();
    return encoded;
  }

  parquet::EncodedStatistics end_chunk() override { return chunk_ ? encode(*chunk_) : parquet::EncodedStatistics(); }

 private:
  using T = ParquetType::c_type;

  /// None for numbers, which lie in the column as they are.
  static Buffer<T> views_of(const Column& column, std::size_t first, std::size_t last) {
    Buffer<T> views;
    if constexpr (!std::is_arithmetic_v<T>) {
      // A null pointer would be taken for no value, and a column of empty strings has no bytes to point into.
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(column.bytes.empty() ? "" : column.bytes.data());
      views.resize(last - first);
      for (std::size_t index = first; T& view : views) {
        view.ptr = bytes + column.first_byte(index);
        if constexpr (std::same_as<T, parquet::ByteArray>)
          view.len = static_cast<std::uint32_t>(column.value(index).size());
        ++index;
      }
    }
    return views;
  }

  parquet::EncodedStatistics encode(parquet::Statistics& statistics) const {
    parquet::EncodedStatistics encoded = statistics.Encode();
    encoded.ApplyStatSizeLimits(ColumnMetrics::longest_statistic_bytes);
    encoded.set_is_signed(column_.sort_order() == parquet::SortOrder::SIGNED);
    return encoded;
  }

  const parquet::ColumnDescriptor& column_;
  parquet::BloomFilter* bloom_filter_;
  std::shared_ptr<parquet::TypedStatistics<ParquetType>> page_;
  std::shared_ptr<parquet::TypedStatistics<ParquetType>> chunk_;
};

}  // namespace

std::unique_ptr<ChunkStatistics> ChunkStatistics::make(const parquet::ColumnDescriptor& column, bool has_bounds,
                                                       parquet::BloomFilter* bloom_filter) {
  const auto make_as = [&]<typename ParquetType>(ParquetType) -> std::unique_ptr<ChunkStatistics> {
    return std::make_unique<TypedChunkStatistics<ParquetType>>(column, has_bounds, bloom_filter);
  };
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN: return make_as(parquet::BooleanType());
    case parquet::Type::INT32: return make_as(parquet::Int32Type());
    case parquet::Type::INT64: return make_as(parquet::Int64Type());
    case parquet::Type::FLOAT: return make_as(parquet::FloatType());
    case parquet::Type::DOUBLE: return make_as(parquet::DoubleType());
    case parquet::Type::BYTE_ARRAY: return make_as(parquet::ByteArrayType());
    default: return make_as(parquet::FLBAType());
  }
}

}  // namespace nilas::worker
