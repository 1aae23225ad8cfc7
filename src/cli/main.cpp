#include "cli/command_line.h"
#include "cli/serve.h"

int main(int argc, char** argv) {
  using namespace nilas::cli;
  const std::vector<CommandGroup> groups{serve_commands()};
  return run_command_line(groups, argc, argv);
}
