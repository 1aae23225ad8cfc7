#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "worker/rows/buffer.h"

namespace arrow {
class Buffer;
}

namespace nilas::worker {

using Level = std::int16_t;

struct Shape {
  /// The bytes of each value, or 0 when they vary.
  std::uint32_t width = 0;
  /// The definition level of an entry that has a value.
  Level max_def = 0;
  /// How many lists and maps the leaf lies in.
  Level max_rep = 0;
};

/// A page of plain values as an input has it, in zstd. A writer that comes to the same bytes need not compress them.
struct StoredPage {
  std::size_t first_row = 0;
  /// They may go on past the column that has the first.
  std::size_t rows = 0;
  /// The size and the CRC-64 of its bytes once decompressed.
  std::size_t plain_bytes = 0;
  std::string checksum;
  std::shared_ptr<arrow::Buffer> compressed;
};

/// The values of one leaf for some rows. A row has one entry, or within lists and maps one or more. Entries that are
/// null or empty at some depth have no value.
struct Column {
  Shape shape;
  /// One for each entry, or none when each has a value.
  Buffer<Level> defs;
  /// One for each entry when the leaf repeats. A row starts at each 0.
  Buffer<Level> reps;
  /// Values as Parquet's physical types are in memory.
  Buffer<char> bytes;
  /// Where each value ends, when their width varies.
  Buffer<std::uint32_t> ends;
  /// By row, and one more for the end; none where they would equal the row, or the entry. `index` sets them.
  Buffer<std::uint32_t> entry_starts;
  Buffer<std::uint32_t> value_starts;
  /// Some of those that start in these rows, in order.
  std::vector<StoredPage> stored_pages;

  [[nodiscard]] std::size_t values() const { return shape.width != 0 ? bytes.size() / shape.width : ends.size(); }
  [[nodiscard]] std::size_t entries() const { return defs.empty() ? values() : defs.size(); }
  [[nodiscard]] std::size_t first_entry(std::size_t row) const {
    return entry_starts.empty() ? row : entry_starts[row];
  }
  [[nodiscard]] std::size_t first_value(std::size_t row) const {
    return value_starts.empty() ? first_entry(row) : value_starts[row];
  }
  [[nodiscard, gnu::always_inline]] std::size_t first_byte(std::size_t value) const {
    if (shape.width != 0) return value * shape.width;
    return value == 0 ? 0 : ends[value - 1];
  }
  [[nodiscard, gnu::always_inline]] std::string_view value(std::size_t index) const {
    return {bytes.data() + first_byte(index), bytes.data() + first_byte(index + 1)};
  }
  template <typename T>
  [[nodiscard]] const T* as() const {
    return reinterpret_cast<const T*>(bytes.data());
  }

  template <typename T>
  void add_number(T number) {
    std::memcpy(bytes.extend(sizeof(T)), &number, sizeof(T));
  }
  void add_bytes(std::string_view value) {
    bytes.append(value);
    if (shape.width == 0) ends.push_back(static_cast<std::uint32_t>(bytes.size()));
  }

  /// Readies a column that has been filled for access by row. Throws `too_large` past 4 GiB.
  void index();
  /// About what the rows from `first` up to `last` take, with nothing compressed.
  [[nodiscard]] std::size_t bytes_of_rows(std::size_t first, std::size_t last) const;
  [[nodiscard]] std::size_t memory_bytes() const;
};

/// For a 64-bit number in each row.
inline constexpr Shape number_shape{.width = sizeof(std::int64_t)};

}  // namespace nilas::worker
