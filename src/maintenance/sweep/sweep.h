#pragma once

#include "maintenance/job.h"

namespace nilas::maintenance {

/// Marks the table's files that nothing refers to, and frees those whose mark is old enough and that nothing refers to
/// still. Safe against a commit or a crash at any moment. Throws, naming the file, if it cannot read a manifest.
Outcome sweep(const Job& job);

}  // namespace nilas::maintenance
