#pragma once

#include "iceberg/table_definition.h"

namespace nilas::api::s3tables {

/// Reads CreateTable's `metadata`, as either cloud's SDK spells it. Throws `invalid`.
iceberg::TableDefinition parse_definition(const json::value& metadata);

}  // namespace nilas::api::s3tables
