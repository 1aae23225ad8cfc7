#include "cli/access_commands.h"
#include "cli/catalog_commands.h"
#include "cli/command_line.h"
#include "cli/completion.h"
#include "cli/connect.h"
#include "cli/data_commands.h"
#include "cli/serve.h"
#include "cli/server_commands.h"

int main(int argc, char** argv) {
  using namespace nilas::cli;
  // Groups with the same noun are joined.
  std::vector<CommandGroup> groups;
  groups.push_back(serve_commands());
  groups.push_back(status_commands());
  groups.push_back(console_commands());
  groups.push_back(connect_commands());
  groups.push_back(bucket_commands());
  groups.push_back(bucket_maintenance_commands());
  groups.push_back(namespace_commands());
  groups.push_back(namespace_import_commands());
  groups.push_back(table_commands());
  groups.push_back(table_contents_commands());
  groups.push_back(table_import_commands());
  groups.push_back(export_commands());
  groups.push_back(restore_commands());
  groups.push_back(table_maintenance_commands());
  groups.push_back(run_commands());
  groups.push_back(trash_commands());
  groups.push_back(user_commands());
  groups.push_back(role_commands());
  groups.push_back(key_commands());
  groups.push_back(grant_commands());
  groups.push_back(whoami_commands());
  groups.push_back(audit_commands());
  groups.push_back(data_commands());
  groups.push_back(recovery_commands());
  groups.push_back(completion_commands());
  if (argc > 1 && argv[1] == completion_request) {
    print_completions(groups, std::vector<std::string>(argv + 2, argv + argc));
    return 0;
  }
  return run_command_line(groups, argc, argv);
}
