#pragma once

#include "cli/command.h"

namespace nilas::cli {

/// `data check`, `backup`, `restore` and `rebuild`.
CommandGroup data_commands();

}  // namespace nilas::cli
