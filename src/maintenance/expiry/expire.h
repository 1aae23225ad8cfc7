#pragma once

#include "maintenance/job.h"

namespace nilas::maintenance {

/// Removes the snapshots, tags and branches that have outlived their retention, and the schemas and partition specs
/// that nothing needs any more, in one commit by the server. It removes no file: that is left to the sweep.
Outcome expire_snapshots(const Job& job);

}  // namespace nilas::maintenance
