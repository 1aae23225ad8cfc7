#pragma once

#include "catalog/publish.h"
#include "iceberg/requirement.h"
#include "iceberg/update.h"

namespace nilas::catalog {

/// One request to change or create one table.
struct TableChange {
  /// The table as it was found and authorized; for a change that creates it, from `reservation_for`.
  Entry table;
  std::vector<iceberg::TableRequirement> requirements;
  std::vector<iceberg::TableUpdate> updates;
};

/// The row for a commit that creates `name`: the staged one that its updates point to, if `creator` staged it, else a
/// new one.
Entry reservation_for(Catalog& catalog, const access::Caller& creator, const Namespace& space, std::string name,
                      std::span<const iceberg::TableUpdate> updates);

/// `update` for new data, `alter` for any other change, and `select` because the reply holds the metadata.
access::Privileges privileges_for(std::span<const iceberg::TableUpdate> updates);

/// Applies changes to one table, one after another, for writing as one file.
class TableDraft {
 public:
  /// Starts from the table as it is now.
  TableDraft(Catalog& catalog, const Entry& seen);

  /// Checks and applies one change on its own. What it throws leaves the draft as it was.
  void apply(const TableChange& change);
  /// Whether the table comes into being with this draft.
  [[nodiscard]] bool creates() const { return !base_; }
  Draft finish() &&;

 private:
  [[nodiscard]] const iceberg::TableMetadata* current() const;

  Catalog* catalog_;
  Draft draft_;
  MetadataPtr base_;
  std::optional<iceberg::TableMetadata> next_;
};

}  // namespace nilas::catalog
