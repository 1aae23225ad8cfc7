#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/manifest/manifest_entry.h"

namespace nilas::maintenance {

/// A fresh path within the table for a data or delete file of that spec: under `write.data.path` or else `data`, in
/// the folders of its partition.
std::string output_path(const catalog::Loaded& table, std::int32_t spec_id, const iceberg::ContentFile& file);

}  // namespace nilas::maintenance
