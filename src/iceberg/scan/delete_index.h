#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "iceberg/scan/column_stats.h"
#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// What decides which deletes apply to a data file.
struct DeleteTarget {
  std::string_view path;
  /// From `partition_key`.
  std::string_view partition;
  std::int64_t sequence_number = 0;
  /// Best for the index's `equality_columns`. Without them, more equality deletes apply.
  FileStats stats;
};

/// Finds the delete files of a snapshot that apply to a data file. They are numbered from 0, in the order added.
/// Once sealed it is immutable and thread-safe.
class DeleteIndex {
 public:
  /// Takes a live entry that was read with its partition and all its metrics. Throws `invalid` for a second deletion
  /// vector of one data file, and for an entry that lacks what its kind requires.
  void add(const TableMetadata& table, const PartitionSpec& spec, const ManifestEntry& entry);
  void seal();

  /// Appends the numbers of the files that apply, and returns how many it weighed.
  std::size_t find(const DeleteTarget& target, std::vector<std::uint32_t>& numbers) const;

  /// Those of its equality columns only. Its other columns say nothing of the rows that it deletes.
  [[nodiscard]] FileStats stats_of(std::uint32_t number) const;
  [[nodiscard]] const std::set<std::int32_t>& equality_columns() const { return equality_columns_; }
  [[nodiscard]] std::size_t size() const { return files_.size(); }
  [[nodiscard]] std::size_t memory_bytes() const;

 private:
  struct File {
    std::int64_t sequence_number;
    /// Its equality columns, as a range of the three vectors below.
    std::uint32_t first_column;
    std::uint32_t column_count;
  };
  struct ColumnKind {
    TypeKind type;
    bool required;
  };
  /// Once sealed, in the order of their sequence numbers.
  using Group = std::vector<std::uint32_t>;
  using Groups = std::unordered_map<std::string_view, Group>;

  Group& group(Groups& groups, std::string_view key);
  void add_equality_columns(const TableMetadata& table, const ContentFile& file);
  /// The files of a group whose sequence numbers are above, or with `inclusive` at least, the target's.
  [[nodiscard]] std::span<const std::uint32_t> later(const Groups& groups, std::string_view key,
                                                     const DeleteTarget& target, bool inclusive) const;
  [[nodiscard]] bool may_share_rows(const File& deletes, const FileStats& data) const;

  TextArena text_;
  std::vector<File> files_;
  std::vector<std::int32_t> column_ids_;
  std::vector<ColumnKind> column_kinds_;
  std::vector<ColumnStats> column_stats_;
  std::set<std::int32_t> equality_columns_;
  /// Those of unpartitioned specs apply everywhere, and are under the empty key.
  Groups equality_by_partition_;
  Groups positions_by_partition_;
  Groups positions_by_path_;
  Groups vectors_by_path_;
};

}  // namespace nilas::iceberg
