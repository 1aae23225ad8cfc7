#pragma once

#include "cli/command.h"

/// The commands on buckets and what they hold, a file for each group.
namespace nilas::cli {

inline constexpr Option bucket_argument{"BUCKET", "The bucket's name", Takes::required_value};
inline constexpr Option table_argument{"TABLE", "BUCKET.NAMESPACE.TABLE; quote a part that holds a dot",
                                       Takes::required_value};

CommandGroup bucket_commands();
CommandGroup namespace_commands();
CommandGroup table_commands();
CommandGroup trash_commands();

// These add verbs to the groups above.
CommandGroup restore_commands();
CommandGroup bucket_maintenance_commands();
CommandGroup table_maintenance_commands();
CommandGroup run_commands();
CommandGroup table_import_commands();
CommandGroup namespace_import_commands();
CommandGroup export_commands();
CommandGroup table_contents_commands();

}  // namespace nilas::cli
