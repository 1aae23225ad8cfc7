#pragma once

#include <span>

#include "cli/command.h"

namespace nilas::cli {

/// The first argument with which the shells' scripts ask for completions.
inline constexpr std::string_view completion_request = "__complete";

CommandGroup completion_commands();

/// Prints, a line each, what the last of `words` could become. They follow `nilas` on the command line.
void print_completions(std::span<const CommandGroup> groups, std::span<const std::string> words);

}  // namespace nilas::cli
