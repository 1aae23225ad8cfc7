#pragma once

#include "base/json.h"
#include "cli/command.h"

namespace nilas::cli {

/// Adds to `table` what people ask of its `metadata`: columns, layout, size and properties.
void describe_metadata(json::object& table, const json::value& metadata);
void print_table_description(const Arguments& arguments, const json::object& table);

}  // namespace nilas::cli
