#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace nilas::iceberg {

/// Holds many short strings without a heap block for each, and knows how much memory they take.
class TextArena {
 public:
  TextArena() = default;
  TextArena(const TextArena&) = delete;
  TextArena& operator=(const TextArena&) = delete;

  /// A copy that lasts as long as the arena.
  std::string_view keep(std::string_view text) {
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < text.size()) {
      const std::size_t size = std::max(text.size(), std::min(memory_bytes_, largest_chunk_bytes));
      chunks_.emplace_back().reserve(size);
      memory_bytes_ += size;
    }
    std::vector<char>& chunk = chunks_.back();
    chunk.insert(chunk.end(), text.begin(), text.end());
    return {chunk.data() + chunk.size() - text.size(), text.size()};
  }

  [[nodiscard]] std::size_t memory_bytes() const { return memory_bytes_; }

 private:
  static constexpr std::size_t largest_chunk_bytes = 32'768;

  std::vector<std::vector<char>> chunks_;
  std::size_t memory_bytes_ = 0;
};

}  // namespace nilas::iceberg
