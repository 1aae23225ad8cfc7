#pragma once

#include <parquet/schema.h>

#include "worker/rows/leaf.h"

namespace nilas::worker {

parquet::Type::type parquet_type(Physical physical);

/// The schema that Iceberg's specification gives these fields, with a column for each of `leaves_of(fields)`.
std::shared_ptr<parquet::schema::GroupNode> file_schema(const std::vector<iceberg::Field>& fields);

}  // namespace nilas::worker
