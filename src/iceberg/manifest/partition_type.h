#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/table_metadata.h"
#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// A column as the current schema has it or, once it is dropped, as the last schema that had it did; else null.
const Field* find_column_ever(const TableMetadata& table, std::int32_t field_id);

/// Throws `invalid` when the table has no such spec.
const PartitionSpec& spec_of(const TableMetadata& table, std::int32_t spec_id);

/// The type of each field of the spec. It is `unknown` when that depends on a source that no schema has any more.
std::vector<Type> partition_types(const TableMetadata& table, const PartitionSpec& spec);

/// Whether the spec has no fields but `void` ones.
bool is_unpartitioned(const PartitionSpec& spec);

/// Bytes that are equal exactly when two files are in the same partition of the same spec.
std::string partition_key(std::int32_t spec_id, const std::vector<Value>& partition);

}  // namespace nilas::iceberg
