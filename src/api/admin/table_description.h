#pragma once

#include "iceberg/table_metadata.h"

namespace nilas::api::admin {

json::array describe_columns(const iceberg::Schema& schema);
/// Adds to `table` what people ask of its metadata: columns, layout, size and properties.
void describe_metadata(json::object& table, const iceberg::TableMetadata& metadata);

}  // namespace nilas::api::admin
