#pragma once

#include "base/json.h"
#include "cli/command.h"

namespace nilas::cli {

void print_table_description(const Arguments& arguments, const json::object& table);

}  // namespace nilas::cli
