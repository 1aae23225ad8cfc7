#pragma once

#include "base/json.h"
#include "cli/command.h"

namespace nilas::cli {

CommandGroup user_commands();
CommandGroup role_commands();
CommandGroup key_commands();
CommandGroup whoami_commands();
CommandGroup grant_commands();
CommandGroup audit_commands();
/// `data recover-admin`, which works on the data directory and needs no key.
CommandGroup recovery_commands();

inline constexpr Option force_option{"--force", "Go ahead even if it takes your own access away", Takes::nothing};
/// The value of a route's `force` parameter, for a command that has the `force_option`.
inline std::string force_parameter(const Arguments& arguments) {
  return arguments.has(force_option.name) ? "true" : "";
}

inline constexpr Option expires_option{"--expires-in", "How long the key is good for, such as 12h or 90d"};
/// Posts `request` to a route that makes a key, with the `expires_option`, and prints the key.
void request_key(const Arguments& arguments, const std::string& route, json::object request);

}  // namespace nilas::cli
