#pragma once

#include "maintenance/job.h"

namespace nilas::maintenance {

/// Frees all of a table's history at once: every snapshot that no tag or branch points at, the earlier metadata files,
/// and the files that nothing then refers to. The outcome's notes say what still holds old data.
Outcome reclaim(const Job& job);

}  // namespace nilas::maintenance
