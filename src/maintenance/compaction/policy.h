#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// Which files of one partition are worth rewriting together.
namespace nilas::maintenance {

struct Candidate {
  std::int64_t bytes = 0;
  std::int64_t rows = 0;
  /// Whether compaction wrote it.
  bool compacted = false;
  /// Whether it lacks the order that the strategy would give it.
  bool unsorted = false;
  /// Of the delete files that apply to it.
  std::int64_t delete_files = 0;
  std::int64_t delete_bytes = 0;
  /// An estimate, from 0 to 1.
  double deleted_share = 0;
};

bool is_small(std::int64_t bytes, std::int64_t target_bytes);

/// What compaction rewrites by itself: places in `files`, ascending; none when it is not worth it yet.
std::vector<std::size_t> choose_worthwhile(std::span<const Candidate> files, std::int64_t target_bytes);
/// What it rewrites when asked: all that can be made fewer, put in order or rid of deletes.
std::vector<std::size_t> choose_all_useful(std::span<const Candidate> files, std::int64_t target_bytes);

}  // namespace nilas::maintenance
