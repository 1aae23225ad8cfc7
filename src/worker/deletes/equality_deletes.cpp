#include "worker/deletes/equality_deletes.h"

#include <map>

#include "base/error.h"
#include "worker/order/key.h"
#include "worker/order/sorter.h"
#include "worker/parquet/file_reader.h"

// Deletes and rows are sorted together: by value, then newest first, and rows before the deletes of their own sequence
// number. A row is then deleted exactly when a delete of its value comes before it. A filter keeps most rows that no
// delete matches out of the sort.
namespace nilas::worker {
namespace {

using protocol::DeleteFile;

/// A Bloom filter that keeps the two bits of a key in one cache line.
class KeyFilter {
 public:
  KeyFilter(std::int64_t keys, std::size_t most_bytes)
      : bits_(std::bit_floor<std::uint64_t>(
            std::clamp<std::int64_t>(keys, line_bits, static_cast<std::int64_t>(most_bytes * 8) / bits_per_key) *
            bits_per_key)) {}

  /// Several threads may add at once.
  void add(std::string_view key) {
    for (const std::int64_t bit : bits_of(key)) bits_.add(bit);
  }

  [[nodiscard]] bool may_contain(std::string_view key) const {
    const auto [first, second] = bits_of(key);
    return bits_.contains(first) && bits_.contains(second);
  }

 private:
  static constexpr std::int64_t line_bits = 512;
  static constexpr std::int64_t bits_per_key = 32;

  [[nodiscard]] std::array<std::int64_t, 2> bits_of(std::string_view key) const {
    const std::uint64_t hash = std::hash<std::string_view>()(key);
    const auto first = static_cast<std::int64_t>(hash & (bits_.size() - 1));
    return {first, first ^ static_cast<std::int64_t>((hash >> 48U) % line_bits)};
  }

  RowSet bits_;
};

/// What is sorted, with these columns: the row of the group, or -1 for a delete; the length of the value; the key.
class Records {
 public:
  static constexpr std::int64_t no_row = -1;

  Records(std::int64_t sequence_number, bool is_data) : batch_{.columns = std::vector<Column>(3)} {
    batch_.columns[0].shape = number_shape;
    batch_.columns[1].shape = {.width = sizeof(std::uint32_t)};
    append_ordered(rank_, (iceberg::Int128{sequence_number} * 2) + (is_data ? 1 : 0), false);
  }

  void add(std::string_view value, std::int64_t row) {
    batch_.columns[0].add_number(row);
    batch_.columns[1].add_number(static_cast<std::uint32_t>(value.size()));
    batch_.columns[2].bytes.append(value);
    batch_.columns[2].add_bytes({rank_.data(), rank_.size()});
    ++batch_.rows;
  }

  Batch finish() && { return std::move(batch_); }

  static std::int64_t row(const Batch& batch, std::size_t i) { return batch.columns[0].as<std::int64_t>()[i]; }
  static std::string_view value(const Batch& batch, std::size_t i) {
    return batch.columns[2].value(i).substr(0, batch.columns[1].as<std::uint32_t>()[i]);
  }

 private:
  Batch batch_;
  Buffer<char> rank_;
};

std::vector<Leaf> key_leaves(const iceberg::TableMetadata& table, const DeleteFile& file) {
  try {
    if (file.equality_ids.empty()) fail(ErrorKind::unsupported, "it names no columns to compare");
    std::vector<Leaf> leaves;
    leaves.reserve(file.equality_ids.size());
    for (const std::int32_t id : file.equality_ids) leaves.push_back(key_leaf(table, id));
    return leaves;
  } catch (const Error&) {
    rethrow_naming(file.stored.uri);
  }
}

std::int64_t total_rows(std::span<const DeleteFile* const> files) {
  constexpr std::int64_t plenty = std::int64_t{1} << 40;
  std::int64_t rows = 0;
  for (const DeleteFile* file : files) rows = std::min(rows + std::clamp<std::int64_t>(file->rows, 0, plenty), plenty);
  return rows;
}

/// Applies the files that compare one set of columns.
class Matcher {
 public:
  Matcher(const Inputs& inputs, std::span<const DeleteFile* const> files)
      : inputs_(inputs),
        context_(inputs.context()),
        files_(files),
        leaves_(key_leaves(context_.table, *files.front())),
        filter_(total_rows(files), context_.budget.bitmap_bytes()),
        sorter_(context_) {
    for (const Leaf& leaf : leaves_) parts_.push_back({&leaf, parts_.size()});
  }

  void mark(RowSet& deleted) && {
    add_deletes();
    add_rows();
    std::string last_deleted;
    std::move(sorter_).finish([&](const Batch& batch) {
      for (std::size_t i = 0; i < batch.rows; ++i) {
        if (Records::row(batch, i) == Records::no_row) {
          last_deleted = Records::value(batch, i);
        } else if (Records::value(batch, i) == last_deleted) {
          deleted.add(Records::row(batch, i));
        }
      }
    });
  }

 private:
  void add_deletes() {
    const auto read = [&](std::size_t index, const BatchSink& sink) {
      const DeleteFile& file = *files_[index];
      read_parquet(context_, file.stored, {leaves_, file.rows}, [&](const Batch& batch) {
        const Column values = make_keys(parts_, batch);
        Records records(file.sequence_number, false);
        for (std::size_t row = 0; row < batch.rows; ++row) filter_.add(values.value(row));
        for (std::size_t row = 0; row < batch.rows; ++row) records.add(values.value(row), Records::no_row);
        sink(std::move(records).finish());
      });
    };
    std::int64_t largest = 0;
    for (const DeleteFile* file : files_) largest = std::max(largest, file->stored.content.size);
    produce_in_order(files_.size(), parallel_readers(context_.budget, largest, leaves_.size()),
                     2 * context_.budget.batch_bytes(), read, [&](Batch batch) { sorter_.add(std::move(batch)); });
  }

  void add_rows() {
    const auto is_affected = [&](const protocol::DataFile& file) {
      return std::ranges::any_of(file.deletes, [&](std::size_t index) {
        return inputs_.group().deletes[index].equality_ids == files_.front()->equality_ids;
      });
    };
    const auto candidates = [&](const Batch& batch, const Origin& origin) {
      const Column values = make_keys(parts_, batch);
      std::vector<char> may_match(batch.rows);
      for (std::size_t row = 0; row < batch.rows; ++row)
        may_match[row] = filter_.may_contain(values.value(row)) ? 1 : 0;
      Records records(origin.file.sequence_number, true);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        if (may_match[row] != 0) records.add(values.value(row), origin.row + static_cast<std::int64_t>(row));
      }
      return std::move(records).finish();
    };
    inputs_.scan({leaves_, is_affected, candidates}, [&](Batch batch) { sorter_.add(std::move(batch)); });
  }

  const Inputs& inputs_;
  const Context& context_;
  std::span<const DeleteFile* const> files_;
  std::vector<Leaf> leaves_;
  std::vector<KeyPart> parts_;
  KeyFilter filter_;
  Sorter sorter_;
};

}  // namespace

void mark_equality_deletes(const Inputs& inputs, RowSet& deleted) {
  std::map<std::vector<std::int32_t>, std::vector<const DeleteFile*>> by_columns;
  for (const DeleteFile& file : inputs.group().deletes) {
    if (file.kind == protocol::DeleteKind::equality) by_columns[file.equality_ids].push_back(&file);
  }
  for (const auto& [columns, files] : by_columns) Matcher(inputs, files).mark(deleted);
}

}  // namespace nilas::worker
