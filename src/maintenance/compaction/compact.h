#pragma once

#include "maintenance/job.h"

namespace nilas::maintenance {

class Traffic;
class Worker;

/// Rewrites the main branch's small files, those that deletes weigh on, and small manifests, as one `replace` snapshot.
/// An automatic run calls `waiting` when the files are written and it only waits for a moment to commit them.
Outcome compact(const Job& job, const Worker& worker, Traffic& traffic, const std::function<void()>& waiting);

}  // namespace nilas::maintenance
