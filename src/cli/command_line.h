#pragma once

#include <span>

#include "cli/command.h"

namespace nilas::cli {

/// Runs the command that the arguments name, and returns the exit status. A failure's cause goes to standard error.
int run_command_line(std::span<const CommandGroup> groups, int argc, char** argv);

}  // namespace nilas::cli
