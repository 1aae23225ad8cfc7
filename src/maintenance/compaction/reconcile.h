#pragma once

#include "maintenance/compaction/plan.h"
#include "maintenance/compaction/replace.h"

namespace nilas::maintenance {

/// A rewrite that is done and not yet committed.
struct Rewrite {
  /// The table as it was planned on.
  catalog::Loaded start;
  CompactionPlan plan;
  /// One for each of the plan's groups.
  std::vector<RewrittenGroup> results;
};

struct Reconciled {
  Replacement replacement;
  /// Groups that commits since the start have made unusable.
  std::int64_t discarded_groups = 0;
};

/// Works out what of a rewrite can replace its inputs in the table as it is now, without changing any row: position
/// deletes that have landed on the inputs are carried over to the outputs, and delete files that no longer apply to
/// anything are dropped.
Reconciled reconcile(const Job& job, const Worker& worker, const Rewrite& rewrite, const TableFiles& now);

}  // namespace nilas::maintenance
