#pragma once

#include <unordered_map>

#include "iceberg/table_metadata.h"
#include "maintenance/expiry/snapshot_marks.h"

namespace nilas::maintenance {

/// A table's snapshots as a graph. A snapshot is named by its position in the table's list.
class SnapshotGraph {
 public:
  using Chain = std::vector<std::size_t>;

  struct Writer {
    std::string name;
    /// The place in the chain of the writer's newest snapshot.
    std::size_t depth;
  };

  SnapshotGraph(const iceberg::TableMetadata& table, MarkReader& marks);

  [[nodiscard]] std::optional<std::size_t> find(std::optional<std::int64_t> snapshot_id) const;
  /// A branch's head and its ancestors, up to the first gap; for a tag, its snapshot alone.
  [[nodiscard]] Chain chain_of(const iceberg::SnapshotRef& ref) const;
  [[nodiscard]] std::vector<Writer> writers_on(const Chain& chain) const;
  /// Those that were written for write-audit-publish, are on no branch and have not been published.
  [[nodiscard]] std::vector<std::size_t> staged() const;

 private:
  const iceberg::TableMetadata& table_;
  MarkReader& marks_;
  std::unordered_map<std::int64_t, std::size_t> positions_;
};

}  // namespace nilas::maintenance
