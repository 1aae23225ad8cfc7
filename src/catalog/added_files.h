#pragma once

#include "catalog/entry.h"
#include "iceberg/table_metadata.h"

namespace nilas::catalog {

/// The files within the table's location that `after` depends on and `before`, which may be null, does not.
/// It reads the new manifest lists and manifests to find them, and opens nothing else.
/// Throws `invalid` when one of those is missing, damaged or lies elsewhere, or when a file is another table's.
/// Data files outside this server's buckets are let through.
std::vector<std::string> added_files(Catalog& catalog, const Entry& table, const iceberg::TableMetadata* before,
                                     const iceberg::TableMetadata& after);

}  // namespace nilas::catalog
