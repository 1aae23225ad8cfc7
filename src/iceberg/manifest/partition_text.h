#pragma once

#include "iceberg/table_metadata.h"
#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// For people: day=2026-01-05, buoy=7
std::string partition_text(const TableMetadata& table, std::int32_t spec_id, const std::vector<Value>& partition);
/// For a file's path, escaped: day=2026-01-05/buoy=7/
std::string partition_folders(const TableMetadata& table, std::int32_t spec_id, const std::vector<Value>& partition);

}  // namespace nilas::iceberg
