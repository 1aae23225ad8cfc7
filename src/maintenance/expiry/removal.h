#pragma once

#include "iceberg/update.h"
#include "maintenance/job.h"

namespace nilas::maintenance {

/// What the server takes out of a table's metadata in one commit.
struct Removal {
  std::vector<iceberg::TableUpdate> updates;
  /// Whether the new metadata starts a new metadata log.
  bool clears_log = false;
  /// For the audit log.
  std::string detail;

  [[nodiscard]] bool empty() const { return updates.empty() && !clears_log; }
};

/// Commits what `plan` makes of the table as it is at the moment of the commit; its last call is the one that counts.
/// It is called first while writers go on, and again while they wait, so it should remember what it has read.
/// A dry run ends after the first call. `action` names the commit in the audit log.
void commit_removal(const Job& job, std::string_view action,
                    const std::function<Removal(const iceberg::TableMetadata&)>& plan);

}  // namespace nilas::maintenance
