#pragma once

#include "maintenance/sweep/collector.h"

namespace nilas::maintenance {

/// Frees the files in the table's folder that have no row, as a crash leaves them, once they have lain there for both
/// waits and for `abandoned_write_ms`. A file that the table refers to stays, with or without a row.
void collect_strays(const Job& job, Proof& proof, const Waits& waits, Tally& tally);

}  // namespace nilas::maintenance
