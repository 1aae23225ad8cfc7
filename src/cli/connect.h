#pragma once

#include "cli/command.h"

namespace nilas::cli {

CommandGroup connect_commands();

}  // namespace nilas::cli
