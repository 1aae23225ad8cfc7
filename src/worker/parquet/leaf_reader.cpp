#include "worker/parquet/leaf_reader.h"

#include <ranges>

#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "base/error.h"
#include "worker/parquet/page_source.h"

namespace nilas::worker {
namespace {

/// Small enough for the decoded values to stay in the cache until they are copied.
constexpr std::size_t entries_per_read = 4096;

/// Notes the longest string of a column's dictionary as it goes by.
class DictionaryWatcher final : public parquet::PageReader {
 public:
  DictionaryWatcher(std::unique_ptr<PageReader> pages, std::shared_ptr<std::size_t> longest)
      : pages_(std::move(pages)), longest_(std::move(longest)) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    std::shared_ptr<parquet::Page> page = pages_->NextPage();
    if (!page || page->type() != parquet::PageType::DICTIONARY_PAGE) return page;
    std::uint32_t length = 0;
    for (std::size_t at = 0; std::cmp_less_equal(at + sizeof(length), page->size()); at += sizeof(length) + length) {
      std::memcpy(&length, page->data() + at, sizeof(length));
      *longest_ = std::max<std::size_t>(*longest_, length);
    }
    return page;
  }

  void set_max_page_header_size(std::uint32_t size) override { pages_->set_max_page_header_size(size); }

 private:
  std::unique_ptr<PageReader> pages_;
  std::shared_ptr<std::size_t> longest_;
};

}  // namespace

LeafReader::LeafReader(PageSource& page_source, const LeafSource& source, const Leaf& leaf)
    : source_(source), leaf_(leaf), pending_{.shape = leaf.shape} {
  *longest_value_ = std::max<std::size_t>(1, leaf.shape.width);
  if (const auto* text = std::get_if<std::string>(&source.constant)) *longest_value_ += text->size();
  if (!source.column) return;

  const parquet::ColumnDescriptor* column = page_source.row_group->metadata()->schema()->Column(*source.column);
  std::unique_ptr<parquet::PageReader> pages = page_source.open(*source.column, *stored_pages_);
  if (source.has_values) {
    conversion_.emplace(*column, leaf);
    same_levels_ = std::ranges::equal(source.defs, std::views::iota(0, leaf.shape.max_def + 1));
    if (column->physical_type() == parquet::Type::BYTE_ARRAY) {
      pages = std::make_unique<DictionaryWatcher>(std::move(pages), longest_value_);
    }
  }
  reader_ = parquet::ColumnReader::Make(column, std::move(pages), arrow::system_memory_pool());
}

std::size_t LeafReader::ready_rows() const {
  // In a column that repeats, a row is known to be whole only when the next has started.
  return leaf_.shape.max_rep > 0 && !ended_ && started_rows_ > 0 ? started_rows_ - 1 : started_rows_;
}

std::size_t LeafReader::fill(std::size_t rows, std::size_t most_bytes) {
  while (ready_rows() < rows && (ready_rows() == 0 || pending_.bytes.size() + pending_.reps.size() < most_bytes)) {
    if (ended_) fail(ErrorKind::corrupt, "the column {} has fewer rows than its row group", leaf_.field().name);
    ended_ = reader_ && !reader_->HasNext();
    if (ended_) continue;
    const std::size_t wanted = leaf_.shape.max_rep > 0 ? entries_per_read : rows - started_rows_;
    read(std::clamp<std::size_t>(most_bytes / *longest_value_, 1, std::min(wanted, entries_per_read)));
  }
  return std::min(ready_rows(), rows);
}

Column LeafReader::take(std::size_t rows) {
  Column taken = std::exchange(pending_, {.shape = leaf_.shape});
  started_rows_ -= rows;
  if (started_rows_ > 0) {
    std::size_t entry = rows;
    if (leaf_.shape.max_rep > 0) {
      std::size_t seen = 0;
      for (entry = 0; taken.reps[entry] != 0 || seen++ < rows;) ++entry;
      pending_.reps = taken.reps.split_off(entry);
    }
    pending_.defs = taken.defs.split_off(entry);
    const std::size_t value = std::ranges::count(taken.defs, leaf_.shape.max_def);
    pending_.bytes = taken.bytes.split_off(taken.first_byte(value));
    if (leaf_.shape.width == 0) pending_.ends = taken.ends.split_off(value);
    for (std::uint32_t& end : pending_.ends) end -= static_cast<std::uint32_t>(taken.bytes.size());
  }
  for (; !stored_pages_->empty() && stored_pages_->front().first_row < taken_rows_ + rows; stored_pages_->pop_front()) {
    taken.stored_pages.emplace_back(std::move(stored_pages_->front())).first_row -= taken_rows_;
  }
  taken_rows_ += rows;
  taken.index();
  return taken;
}

bool LeafReader::is_exhausted() {
  if (!reader_) return true;
  // What is left of a column that repeats deeper than the leaf may yet belong to the last row.
  while (started_rows_ == 0 && reader_->HasNext()) read(entries_per_read);
  return started_rows_ == 0;
}

void LeafReader::read(std::size_t entries) {
  const std::size_t first = pending_.defs.size();
  if (!reader_) {
    std::fill_n(pending_.defs.extend(entries), entries, Level{0});
    std::fill_n(pending_.reps.extend(entries), entries, Level{0});
    return translate_levels(first);
  }
  switch (reader_->type()) {
    case parquet::Type::BOOLEAN: read_as<parquet::BooleanType>(entries); break;
    case parquet::Type::INT32: read_as<parquet::Int32Type>(entries); break;
    case parquet::Type::INT64: read_as<parquet::Int64Type>(entries); break;
    case parquet::Type::INT96: read_as<parquet::Int96Type>(entries); break;
    case parquet::Type::FLOAT: read_as<parquet::FloatType>(entries); break;
    case parquet::Type::DOUBLE: read_as<parquet::DoubleType>(entries); break;
    case parquet::Type::BYTE_ARRAY: read_as<parquet::ByteArrayType>(entries); break;
    default: read_as<parquet::FLBAType>(entries); break;
  }
  translate_levels(first);
}

/// Adds the values, and the levels as the file has them. It may leave out repetition levels that are all 0.
template <typename ParquetType>
void LeafReader::read_as(std::size_t entries) {
  using T = ParquetType::c_type;
  const parquet::ColumnDescriptor& column = *reader_->descr();
  const bool has_reps = column.max_repetition_level() > 0 || leaf_.shape.max_rep > 0;
  const bool is_copy = conversion_ && conversion_->is_copy();
  Buffer<char> decoded;
  Buffer<char>& bytes = is_copy ? pending_.bytes : decoded;

  Level* defs = pending_.defs.extend(entries);
  Level* reps = has_reps ? pending_.reps.extend(entries) : nullptr;
  T* values = reinterpret_cast<T*>(bytes.extend(entries * sizeof(T)));
  if (column.max_definition_level() == 0) std::fill_n(defs, entries, Level{0});
  if (has_reps && column.max_repetition_level() == 0) std::fill_n(reps, entries, Level{0});
  std::int64_t value_count = 0;
  const std::size_t count = static_cast<parquet::TypedColumnReader<ParquetType>&>(*reader_).ReadBatch(
      static_cast<std::int64_t>(entries), defs, reps, values, &value_count);
  if (count == 0 || value_count != std::count(defs, defs + count, column.max_definition_level())) {
    fail(ErrorKind::corrupt, "a page of the column {} ends early", leaf_.field().name);
  }
  pending_.defs.resize(pending_.defs.size() - entries + count);
  if (has_reps) pending_.reps.resize(pending_.reps.size() - entries + count);
  bytes.resize(bytes.size() - ((entries - value_count) * sizeof(T)));
  if (conversion_ && !is_copy) conversion_->add(std::span<const T>(values, value_count), pending_);
}

/// Makes the file's levels, from the entry `first` on, the leaf's, and supplies the values that the file lacks.
void LeafReader::translate_levels(std::size_t first) {
  Buffer<Level>& defs = pending_.defs;
  Buffer<Level>& reps = pending_.reps;
  if (!same_levels_) {
    // A leaf that does not repeat keeps no repetition levels from one read to the next.
    const bool keeps_reps = leaf_.shape.max_rep > 0;
    const std::size_t skew = keeps_reps ? 0 : first;
    const iceberg::ValueView constant = iceberg::view_of(source_.constant);
    std::size_t kept = first;
    for (std::size_t entry = first; entry < defs.size(); ++entry) {
      const Level rep = reps.empty() ? Level{0} : reps[entry - skew];
      if (rep > source_.max_rep) continue;
      const Level def = source_.defs.at(defs[entry]);
      if (def == forbidden_level) {
        fail(ErrorKind::unsupported, "it has no value for the required column {}", leaf_.field().name);
      }
      if (!source_.has_values && def == leaf_.shape.max_def) add_value(leaf_, constant, pending_);
      if (keeps_reps) reps[kept] = rep;
      defs[kept++] = def;
    }
    defs.resize(kept);
    reps.resize(keeps_reps ? kept : 0);
  }
  if (!reps.empty() && reps[0] != 0) fail(ErrorKind::corrupt, "the column {} starts within a row", leaf_.field().name);
  started_rows_ += reps.empty() ? defs.size() - first : std::count(reps.begin() + first, reps.end(), Level{0});
}

}  // namespace nilas::worker
