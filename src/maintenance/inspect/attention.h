#pragma once

#include "maintenance/history.h"

namespace nilas::maintenance {

struct Concern {
  catalog::Entry table;
  JobKind job = JobKind::compaction;
  /// Whether a job fails, rather than only leaves something undone.
  bool is_failure = false;
  /// Sentences.
  std::string reason;
};

/// Why tables that `shows` lets through need their owner's attention, failures first; a few hundred at most.
std::vector<Concern> find_concerns(catalog::Catalog& catalog, const std::function<bool(const catalog::Entry&)>& shows);

}  // namespace nilas::maintenance
