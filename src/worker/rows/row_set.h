#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace nilas::worker {

/// A set of the numbers below some size, a bit each. Memory that no member has touched is not taken.
class RowSet {
 public:
  explicit RowSet(std::int64_t size)
      : size_(size), words_(static_cast<std::uint64_t*>(std::calloc((size / 64) + 1, 8)), std::free) {
    if (!words_) throw std::bad_alloc();
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] bool contains(std::int64_t row) const { return (words_[row / 64] & bit(row)) != 0; }
  /// Several threads may add at once.
  void add(std::int64_t row) { std::atomic_ref(words_[row / 64]).fetch_or(bit(row), std::memory_order_relaxed); }

  /// The least member from `first` up to `last`, or else `last`.
  [[nodiscard]] std::int64_t find(std::int64_t first, std::int64_t last) const {
    for (; first < last; first += 64 - (first % 64)) {
      const std::uint64_t rest = words_[first / 64] >> (first % 64);
      if (rest != 0) return std::min(first + std::countr_zero(rest), last);
    }
    return last;
  }

  [[nodiscard]] std::int64_t count() const {
    std::int64_t total = 0;
    for (std::int64_t word = 0; word <= size_ / 64; ++word) total += std::popcount(words_[word]);
    return total;
  }

 private:
  static std::uint64_t bit(std::int64_t row) { return std::uint64_t{1} << (row % 64); }

  std::int64_t size_;
  std::unique_ptr<std::uint64_t[], void (*)(void*)> words_;
};

}  // namespace nilas::worker
