#include "worker/parquet/page_source.h"

#include <arrow/buffer.h>
#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/limits.h"

namespace nilas::worker {
namespace {

/// Smaller pages compress better together with their neighbours.
constexpr std::size_t least_stored_page_bytes = 32 * limits::kib;

/// The first `plain_start` bytes are not compressed.
std::shared_ptr<arrow::Buffer> decompress(const parquet::Page& page, std::int64_t plain_start,
                                          std::uint64_t most_bytes) {
  // The library makes a context for each column, and in a virtual machine that takes longer than a small page does.
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (most_bytes > INT32_MAX || plain_start < 0 || plain_start > page.size() ||
      std::cmp_greater(plain_start, most_bytes)) {
    fail(ErrorKind::corrupt, "a page's sizes do not fit together");
  }
  PARQUET_ASSIGN_OR_THROW(const std::shared_ptr<arrow::Buffer> bytes,
                          arrow::AllocateBuffer(static_cast<std::int64_t>(most_bytes), arrow::system_memory_pool()));
  std::copy_n(page.data(), plain_start, bytes->mutable_data());
  const std::size_t size =
      ZSTD_decompressDCtx(context.get(), bytes->mutable_data() + plain_start, most_bytes - plain_start,
                          page.data() + plain_start, page.size() - plain_start);
  if (ZSTD_isError(size) != 0) fail(ErrorKind::corrupt, "a page does not decompress: {}", ZSTD_getErrorName(size));
  return arrow::SliceBuffer(bytes, 0, plain_start + static_cast<std::int64_t>(size));
}

class ZstdPages final : public parquet::PageReader {
 public:
  /// `stored` is null for a column that repeats.
  ZstdPages(std::unique_ptr<PageReader> compressed, std::deque<StoredPage>* stored)
      : compressed_(std::move(compressed)), stored_(stored) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    const std::shared_ptr<parquet::Page> page = compressed_->NextPage();
    if (!page) return nullptr;
    if (page->type() == parquet::PageType::DATA_PAGE) return expand(static_cast<parquet::DataPageV1&>(*page));
    if (page->type() == parquet::PageType::DATA_PAGE_V2) return expand(static_cast<parquet::DataPageV2&>(*page));
    const auto& dictionary = static_cast<parquet::DictionaryPage&>(*page);
    return std::make_shared<parquet::DictionaryPage>(
        decompress(*page, 0, ZSTD_decompressBound(page->data(), page->size())), dictionary.num_values(),
        dictionary.encoding());
  }

  void set_max_page_header_size(std::uint32_t size) override { compressed_->set_max_page_header_size(size); }

 private:
  std::shared_ptr<parquet::Page> expand(const parquet::DataPageV1& page) {
    const std::shared_ptr<arrow::Buffer> bytes = decompress(page, 0, page.uncompressed_size());
    const std::string_view plain(*bytes);
    if (stored_ != nullptr && page.encoding() == parquet::Encoding::PLAIN && plain.size() >= least_stored_page_bytes &&
        page.num_values() > 0) {
      stored_->emplace_back(rows_, page.num_values(), plain.size(), digest(Algorithm::crc64nvme, plain),
                            arrow::Buffer::FromString(page.buffer()->ToString()));
    }
    rows_ += page.num_values();
    return std::make_shared<parquet::DataPageV1>(bytes, page.num_values(), page.encoding(),
                                                 page.definition_level_encoding(), page.repetition_level_encoding(),
                                                 bytes->size());
  }

  std::shared_ptr<parquet::Page> expand(const parquet::DataPageV2& page) {
    const std::int64_t level_bytes =
        std::int64_t{page.definition_levels_byte_length()} + page.repetition_levels_byte_length();
    const auto bytes = page.is_compressed() ? decompress(page, level_bytes, page.uncompressed_size()) : page.buffer();
    rows_ += page.num_values();
    return std::make_shared<parquet::DataPageV2>(bytes, page.num_values(), page.num_nulls(), page.num_rows(),
                                                 page.encoding(), page.definition_levels_byte_length(),
                                                 page.repetition_levels_byte_length(), bytes->size());
  }

  std::unique_ptr<PageReader> compressed_;
  std::deque<StoredPage>* stored_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<parquet::PageReader> PageSource::open(int column, std::deque<StoredPage>& stored) {
  const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = row_group->metadata()->ColumnChunk(column);
  if (!reads_zstd_itself || chunk->compression() != arrow::Compression::ZSTD)
    return row_group->GetColumnPageReader(column);
  std::int64_t start = chunk->data_page_offset();
  if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0)
    start = std::min(start, chunk->dictionary_page_offset());
  const std::int64_t length = chunk->total_compressed_size();
  if (start < 0 || length < 0 || length > *file->GetSize() - start)
    fail(ErrorKind::corrupt, "a column lies outside the file");

  const parquet::ColumnDescriptor& described = *row_group->metadata()->schema()->Column(column);
  auto compressed = parquet::PageReader::Open(properties.GetStream(file, start, length), chunk->num_values(),
                                              arrow::Compression::UNCOMPRESSED, properties, described);
  return std::make_unique<ZstdPages>(std::move(compressed), described.max_repetition_level() == 0 ? &stored : nullptr);
}

}  // namespace nilas::worker
