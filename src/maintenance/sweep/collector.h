#pragma once

#include "catalog/object_states.h"
#include "maintenance/expiry/deadline.h"
#include "maintenance/sweep/proof.h"

namespace nilas::maintenance {

/// A write that has not finished after this long never will, however short a bucket's own times are.
inline constexpr std::int64_t abandoned_write_ms = day_ms;
/// What one table's metadata files may take once they have fallen off its metadata log.
inline constexpr std::int64_t old_metadata_bytes = limits::gib;

struct FileCount {
  std::int64_t files = 0;
  std::int64_t bytes = 0;

  void add(std::int64_t size) {
    ++files;
    bytes += size;
  }
  /// "3 files (1.5 MiB)"
  [[nodiscard]] std::string spelled() const;
};

/// What became of the files that nothing refers to.
struct Tally {
  FileCount freed;
  /// By this run, and by earlier ones.
  FileCount marked;
  FileCount waiting;
  /// Too young to touch: a writer may be about to commit them.
  FileCount pending;
  /// When the first of those that stay can take its next step.
  std::optional<std::int64_t> next_ms;

  void come_back_at(std::int64_t time_ms) {
    if (time_ms < next_ms.value_or(forever_ms)) next_ms = time_ms;
  }
  void count_into(Outcome& outcome) const;
};

/// How long files wait at each stage.
struct Waits {
  /// From the upload of a file that no commit has named and no client has deleted, to its mark.
  std::int64_t upload_ms = 0;
  /// From the mark to the end. With none, a file is not marked but freed.
  std::int64_t marked_ms = 0;
};

/// Takes each of the table's files that `proof` does not reach one step towards being freed, if its wait is over, and
/// finishes what an earlier run left condemned. What is done when it throws stays done, and is in `tally`.
void collect(const Job& job, Proof& proof, const Waits& waits, Tally& tally);

}  // namespace nilas::maintenance
