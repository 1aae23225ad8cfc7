#pragma once

#include <vector>

#include "worker/rows/column.h"

namespace nilas::worker {

/// The distinct values of a column, numbered as they first come.
class Dictionary {
 public:
  explicit Dictionary(std::uint32_t width) : values_{.shape = {width}} {}

  /// Adds the number of each of the column's values from `first` up to `last`.
  void number(const Column& column, std::size_t first, std::size_t last, Buffer<std::uint32_t>& numbers);

  [[nodiscard]] const Column& values() const { return values_; }
  [[nodiscard]] std::size_t memory_bytes() const { return values_.memory_bytes() + (slots_.size() * sizeof(Slot)); }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Slot {
    /// A short value itself, or the hash of a longer one.
    std::uint64_t key = 0;
    std::uint32_t number = vacant;
  };

  template <typename Key>
  void number_by(const Column& column, std::size_t first, std::span<std::uint32_t> numbers, const Key& key_of);
  [[nodiscard]] std::size_t home_of(std::uint64_t key) const;
  std::uint32_t add(Slot& slot, std::uint64_t key, std::string_view value);

  Column values_;
  unsigned slot_bits_ = 6;
  std::vector<Slot> slots_{std::size_t{1} << slot_bits_};
};

}  // namespace nilas::worker
