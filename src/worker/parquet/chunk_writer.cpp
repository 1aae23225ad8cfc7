#include "worker/parquet/chunk_writer.h"

#include <bit>
#include <ranges>

#include <arrow/buffer.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include "base/error.h"
#include "worker/parquet/run_length.h"

namespace nilas::worker {
namespace {

using parquet::Encoding;

void append_plain(const Column& column, std::size_t first, std::size_t last, Buffer<char>& out) {
  const std::size_t bytes = column.first_byte(last) - column.first_byte(first);
  if (column.shape.width != 0) return out.append({column.bytes.data() + column.first_byte(first), bytes});
  char* to = out.extend(bytes + ((last - first) * sizeof(std::uint32_t)));
  for (std::size_t index = first; index < last; ++index) {
    const std::string_view value = column.value(index);
    const auto length = static_cast<std::uint32_t>(value.size());
    std::memcpy(to, &length, sizeof(length));
    to = std::ranges::copy(value, to + sizeof(length)).out;
  }
}

void append_bits(const Buffer<char>& booleans, Buffer<char>& out) {
  for (std::size_t index = 0; index < booleans.size(); ++index) {
    if (index % 8 == 0) out.push_back(0);
    out.end()[-1] = static_cast<char>(out.end()[-1] | (booleans[index] << (index % 8)));
  }
}

/// Those of a dictionary's values that the indexes name.
Column named_values(const Column& values, const Buffer<std::uint32_t>& indexes) {
  std::vector<char> is_named(values.values());
  for (const std::uint32_t index : indexes) is_named[index] = 1;
  Column named{.shape = values.shape};
  for (std::size_t index = 0; index < is_named.size(); ++index) {
    if (is_named[index] != 0) named.add_bytes(values.value(index));
  }
  return named;
}

/// Parquet's statistics take numbers faster than their repeats can be left out.
bool is_number(const Shape& shape) {
  return shape.width == 4 || shape.width == 8;
}

std::int32_t page_count(std::size_t count) {
  if (count > INT32_MAX) fail(ErrorKind::too_large, "A row is too large for a Parquet page");
  return static_cast<std::int32_t>(count);
}

}  // namespace

ChunkWriter::ChunkWriter(const Layout& layout, const parquet::WriterProperties& properties,
                         const parquet::ColumnDescriptor& column, Shape shape, parquet::BloomFilter* bloom_filter)
    : layout_(layout),
      shape_(shape),
      is_boolean_(column.physical_type() == parquet::Type::BOOLEAN),
      takes_originals_(properties.compression(column.path()) == arrow::Compression::ZSTD && !layout.version_2_pages),
      compressor_(properties.compression(column.path()), properties.compression_level(column.path())),
      statistics_(ChunkStatistics::make(column, properties.statistics_enabled(column.path()), bloom_filter)),
      uses_dictionary_(properties.dictionary_enabled(column.path()) && !is_boolean_) {
  if (uses_dictionary_) dictionary_.emplace(shape.width);
}

void ChunkWriter::add(const Column& column, std::size_t first, std::size_t last) {
  while (first < last) {
    const std::size_t rows = rows_that_fit(column, first, last);
    add_to_page(column, first, first + rows);
    first += rows;
    const bool overflows = uses_dictionary_ && std::cmp_greater_equal(dictionary_bytes(), layout_.dictionary_bytes);
    if (overflows || page_.is_full || std::cmp_greater_equal(page_bytes(), layout_.page_bytes)) end_page();
    if (overflows) uses_dictionary_ = false;
  }
}

std::size_t ChunkWriter::rows_that_fit(const Column& column, std::size_t first, std::size_t last) {
  // Pages start where the input's did, so that they may come out the same.
  for (const StoredPage& original : column.stored_pages) {
    if (!takes_originals_ || uses_dictionary_ || original.first_row < first) continue;
    if (original.first_row > first) {
      last = std::min(last, original.first_row);
      break;
    }
    end_page();
    page_.original = original;
  }
  const std::size_t most_rows =
      std::min<std::size_t>(layout_.page_rows, page_.original ? page_.original->rows : SIZE_MAX);
  last = std::min(last, first + most_rows - page_.rows);

  const std::size_t room =
      uses_dictionary_ ? layout_.dictionary_bytes - dictionary_bytes() : layout_.page_bytes - page_bytes();
  const auto fits = [&](std::size_t end) { return column.bytes_of_rows(first, end) < room; };
  // The row that takes it past the limit goes in too.
  if (!fits(last)) last = *std::ranges::partition_point(std::views::iota(first + 1, last), fits);
  page_.is_full = page_.rows + last - first == most_rows;
  return last - first;
}

void ChunkWriter::add_to_page(const Column& column, std::size_t first, std::size_t last) {
  const std::size_t entry = column.first_entry(first);
  const std::size_t entries = column.first_entry(last) - entry;
  if (!column.defs.empty() || !page_.defs.empty()) {
    const std::size_t defined = page_.entries + (column.defs.empty() ? entries : 0) - page_.defs.size();
    std::fill_n(page_.defs.extend(defined), defined, shape_.max_def);
    if (!column.defs.empty()) std::copy_n(column.defs.data() + entry, entries, page_.defs.extend(entries));
  }
  if (shape_.max_rep > 0) std::copy_n(column.reps.data() + entry, entries, page_.reps.extend(entries));

  const std::size_t begin = column.first_value(first);
  const std::size_t end = column.first_value(last);
  uses_dictionary_ ? dictionary_->number(column, begin, end, page_.indexes)
                   : append_plain(column, begin, end, page_.plain);
  if (!uses_dictionary_ || is_number(shape_)) statistics_->add(column, begin, end);
  page_.rows += last - first;
  page_.entries += entries;
  page_.values += end - begin;
}

void ChunkWriter::end_page() {
  if (page_.rows == 0) return;
  Buffer<char> bytes;
  append_levels(page_.reps, shape_.max_rep, bytes);
  const std::size_t rep_bytes = bytes.size();
  append_levels(page_.defs, shape_.max_def, bytes);
  const std::size_t level_bytes = bytes.size();
  append_values(bytes);
  keep_page(bytes, rep_bytes, level_bytes);
  compressed_bytes_ += pages_.back()->size();
  earlier_rows_ += page_count(page_.rows);
  page_ = {};
}

void ChunkWriter::append_levels(const Buffer<std::uint32_t>& levels, Level greatest, Buffer<char>& out) const {
  if (greatest == 0) return;
  const int bits = std::bit_width(static_cast<unsigned>(greatest));
  Buffer<char> runs;
  levels.empty() ? append_run(greatest, page_.entries, bits, runs) : append_runs(levels, bits, runs);
  const std::int32_t length = page_count(runs.size());
  if (!layout_.version_2_pages) out.append(std::bit_cast<std::array<char, sizeof(length)>>(length));
  out.append(runs);
}

void ChunkWriter::append_values(Buffer<char>& out) {
  if (is_boolean_) return append_bits(page_.plain, out);
  if (!uses_dictionary_) return out.append(page_.plain);
  out.push_back(static_cast<char>(index_bits()));
  append_runs(page_.indexes, index_bits(), out);
  if (is_number(shape_)) return;
  const Column named = named_values(dictionary_->values(), page_.indexes);
  statistics_->add(named, 0, named.values());
}

void ChunkWriter::keep_page(Buffer<char>& bytes, std::size_t rep_bytes, std::size_t level_bytes) {
  const Encoding::type encoding = uses_dictionary_ ? Encoding::RLE_DICTIONARY : Encoding::PLAIN;
  const std::size_t nulls = page_.entries - page_.values;
  const std::int32_t size = page_count(bytes.size());
  if (!layout_.version_2_pages) {
    pages_.push_back(std::make_unique<parquet::DataPageV1>(
        compressor_.compress(bytes, page_.original ? &*page_.original : nullptr), page_count(page_.entries), encoding,
        Encoding::RLE, Encoding::RLE, size, statistics_->end_page(nulls), earlier_rows_));
    return;
  }
  std::string stored(bytes.data(), level_bytes);
  stored += std::string_view(*compressor_.compress(std::span(bytes).subspan(level_bytes)));
  pages_.push_back(std::make_unique<parquet::DataPageV2>(
      arrow::Buffer::FromString(std::move(stored)), page_count(page_.entries), page_count(nulls),
      page_count(page_.rows), encoding, page_count(level_bytes - rep_bytes), page_count(rep_bytes), size,
      compressor_.compresses(), statistics_->end_page(nulls), earlier_rows_));
}

void ChunkWriter::write_to(parquet::PageWriter& pages, parquet::ColumnChunkMetaDataBuilder& metadata) {
  if (dictionary_) {
    const Column& values = dictionary_->values();
    Buffer<char> plain;
    append_plain(values, 0, values.values(), plain);
    pages.WriteDictionaryPage(
        {arrow::Buffer::FromString({plain.begin(), plain.end()}), page_count(values.values()), Encoding::PLAIN});
  }
  for (const std::unique_ptr<parquet::DataPage>& page : std::exchange(pages_, {})) pages.WriteDataPage(*page);
  if (const parquet::EncodedStatistics whole = statistics_->end_chunk(); whole.is_set()) metadata.SetStatistics(whole);
  pages.Close(dictionary_.has_value(), dictionary_ && !uses_dictionary_);
}

int ChunkWriter::index_bits() const {
  return std::bit_width(std::max<std::size_t>(dictionary_->values().values(), 2) - 1);
}

std::size_t ChunkWriter::page_bytes() const {
  return (uses_dictionary_ ? page_.indexes.size() * index_bits() / 8 : page_.plain.size()) + (page_.reps.size() / 8);
}

std::size_t ChunkWriter::dictionary_bytes() const {
  return dictionary_ ? dictionary_->values().bytes_of_rows(0, dictionary_->values().values()) : 0;
}

std::size_t ChunkWriter::uncompressed_bytes() const {
  return page_bytes() + dictionary_bytes();
}

std::size_t ChunkWriter::memory_bytes() const {
  return compressed_bytes_ + page_.defs.memory_bytes() + page_.reps.memory_bytes() + page_.plain.memory_bytes() +
         page_.indexes.memory_bytes() + (dictionary_ ? dictionary_->memory_bytes() : 0);
}

}  // namespace nilas::worker
