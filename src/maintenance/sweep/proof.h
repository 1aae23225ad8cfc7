#pragma once

#include <unordered_set>

#include "catalog/metadata_file.h"
#include "maintenance/job.h"
#include "maintenance/sweep/path_filter.h"

namespace nilas::maintenance {

/// Which of the things that a table's metadata refers to count. The current metadata file always does.
enum class Roots : std::uint8_t {
  /// The metadata log, the statistics files, and each snapshot's manifest list, manifests and live files.
  all,
  /// The metadata log alone, which says nothing about any file but a commit's own metadata file.
  metadata_log,
  all_but_metadata_log,
  /// What a reclaim would leave. Only for a dry run.
  refs,
};

/// The files that a table has referred to at any time since the proof began. It only grows: when the table moves on it
/// reads the new snapshots, and it reads no manifest twice. Any call that reads throws, naming the file, when one is
/// absent or damaged, and also when the table is dropped, `gc.enabled` is false or the server is stopping.
class Proof {
 public:
  Proof(const Job& job, Roots roots);

  [[nodiscard]] Roots roots() const { return roots_; }
  [[nodiscard]] bool reaches(std::string_view path) { return files_.may_hold(job_.table.shown_path(path)); }

  /// Runs `change` in a transaction in which the table refers to nothing that the proof does not reach. Whatever was
  /// unreachable before the call may be reachable by then, so `change` must ask again.
  void write(const std::function<void(sql::Session&)>& change);

  /// How many entries were seen for delete files that are in force, and for files that a snapshot removed.
  [[nodiscard]] std::int64_t delete_entries() const { return delete_entries_; }
  [[nodiscard]] std::int64_t removed_entries() const { return removed_entries_; }

 private:
  void catch_up();
  bool try_write(const std::function<void(sql::Session&)>& change);
  void add_snapshots(const iceberg::TableMetadata& table);
  void add_snapshot(const iceberg::Snapshot& snapshot);
  void add_file(std::string_view uri);

  const Job& job_;
  Roots roots_;
  /// The latest state that is covered.
  catalog::Loaded proved_;
  PathFilter files_;
  /// Manifest lists and manifests. This must be exact: to take one for another would leave its files out.
  std::unordered_set<std::string> read_;
  std::int64_t delete_entries_ = 0;
  std::int64_t removed_entries_ = 0;
};

}  // namespace nilas::maintenance
