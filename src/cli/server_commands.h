#pragma once

#include "cli/command.h"

/// The commands about a running server as a whole.
namespace nilas::cli {

CommandGroup status_commands();
CommandGroup console_commands();

}  // namespace nilas::cli
