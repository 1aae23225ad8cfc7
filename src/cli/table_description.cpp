#include "cli/table_description.h"

#include "cli/control_plane.h"
#include "cli/output.h"

namespace nilas::cli {

void print_table_description(const Arguments& arguments, const json::object& table) {
  print_item(arguments, table,
             {{"Table", "name"},
              {"Location", "location"},
              {"Metadata", "metadataLocation"},
              {"Created", "createdAt", Shown::time},
              {"Modified", "modifiedAt", Shown::time},
              {"Format version", "formatVersion"},
              {"Partitioned by", "partitionedBy"},
              {"Sorted by", "sortedBy"},
              {"Snapshots", "snapshots"},
              {"Current snapshot", "currentSnapshotId"},
              {"Records", "records"},
              {"Data files", "dataFiles"},
              {"Delete files", "deleteFiles"},
              {"Size", "bytes", Shown::bytes}});
  if (arguments.has("--json") || !table.contains("columns")) return;
  print_line("");
  print_list(arguments, table.at("columns").as_array(),
             {{"COLUMN", "name"}, {"TYPE", "type"}, {"REQUIRED", "required"}, {"COMMENT", "comment"}},
             "It has no columns.");
  print_pairs("PROPERTY", table.at("properties"));
}

}  // namespace nilas::cli
