#pragma once

#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// Whether `ancestor_id` is that snapshot or one that it descends from, as far as the retained snapshots show.
bool descends_from(const TableMetadata& table, std::int64_t snapshot_id, std::int64_t ancestor_id);

}  // namespace nilas::iceberg
