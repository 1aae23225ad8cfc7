#pragma once

#include "worker/rows/leaf.h"

namespace parquet {
class ColumnDescriptor;
struct ByteArray;
struct FixedLenByteArray;
struct Int96;
}  // namespace parquet

namespace nilas::worker {

/// Turns the values of a file's column into those of a leaf, whose type may have been promoted since, or have been
/// stored in another way. Throws `unsupported` for a type, or a value, that would not come through exactly.
class Conversion {
 public:
  Conversion(const parquet::ColumnDescriptor& from, const Leaf& to);

  /// Whether the column's values are the leaf's as they lie in memory.
  [[nodiscard]] bool is_copy() const { return is_copy_; }

  /// Each adds values of the column's physical type, and no levels.
  void add(std::span<const bool> values, Column& column) const;
  void add(std::span<const std::int32_t> values, Column& column) const;
  void add(std::span<const std::int64_t> values, Column& column) const;
  void add(std::span<const float> values, Column& column) const;
  void add(std::span<const double> values, Column& column) const;
  void add(std::span<const parquet::Int96> values, Column& column) const;
  void add(std::span<const parquet::ByteArray> values, Column& column) const;
  void add(std::span<const parquet::FixedLenByteArray> values, Column& column) const;

 private:
  void add_integer(iceberg::Int128 value, Column& column) const;
  void add_bytes(std::string_view value, Column& column) const;

  const Leaf& to_;
  std::size_t from_width_;
  /// The leaf's units in one of the column's.
  std::int64_t factor_;
  bool is_copy_;
};

}  // namespace nilas::worker
