#pragma once

#include "base/json.h"

/// A table's definition as people write it in SQL, turned into Iceberg's JSON. Each throws `invalid`, naming the place.
namespace nilas::cli {

/// `id bigint not null, tags array<string> comment 'Free text'`. Types go by their Iceberg or common SQL names.
json::object parse_columns(std::string_view text);
/// `region, day(taken), bucket(16, id)`
json::object parse_partitioning(std::string_view text, const json::object& schema);
/// `region, taken desc nulls last`
json::object parse_ordering(std::string_view text, const json::object& schema);

}  // namespace nilas::cli
