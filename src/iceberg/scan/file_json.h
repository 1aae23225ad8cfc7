#pragma once

#include <span>
#include <string>
#include <string_view>

#include "iceberg/partition_spec.h"
#include "iceberg/scan/column_stats.h"

/// Data and delete files in the REST protocol's JSON.
namespace nilas::iceberg {

/// The `spec-id` and `partition` fields. `types` are the spec's. Throws `invalid` for a value of another type.
std::string partition_fields_json(const PartitionSpec& spec, std::span<const Type> types,
                                  std::span<const Value> values);

/// Appends the file's object without its closing brace, and returns where in `out` its path begins. Throws `invalid`
/// when a path is not UTF-8.
std::size_t open_file_json(const ContentFile& file, std::string_view partition_fields, std::string& out);

/// Appends the fields that hold the metrics of `columns`, each after a comma. Bounds are their bytes in hexadecimal,
/// which is what Java reads, whatever their type.
void append_stats_json(const FileStats& file, std::span<const std::int32_t> columns, std::string& out);

}  // namespace nilas::iceberg
