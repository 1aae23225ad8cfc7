#pragma once

#include "cli/command.h"

namespace nilas::cli {

CommandGroup serve_commands();

}  // namespace nilas::cli
