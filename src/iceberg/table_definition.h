#pragma once

#include <cstdint>
#include <string>

#include "iceberg/table_metadata.h"

namespace nilas::iceberg {

/// What a client asks of a new table, with field ids of its own choosing.
struct TableDefinition {
  Schema schema;
  PartitionSpec spec;
  SortOrder order;
  /// May hold `format-version`.
  StringMap properties;
};

/// Reads `schema`, `partition-spec`, `write-order` and `properties` of a create-table request. Throws `invalid`.
TableDefinition parse_table_definition(const json::value& request);

/// The first metadata of a table, with fresh ids. Throws `invalid`.
TableMetadata new_table(const TableDefinition& definition, std::string uuid, std::string location, std::int64_t now_ms);

}  // namespace nilas::iceberg
