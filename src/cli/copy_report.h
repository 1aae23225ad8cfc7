#pragma once

#include "base/json.h"
#include "cli/progress_bar.h"
#include "migration/table_copy.h"

/// What an import or an export tells its user.
namespace nilas::cli {

/// A bar on a terminal; elsewhere a line on standard error now and then.
migration::TableCopy::Progress show_progress(ProgressBar& bar, std::string label);

json::object copy_json(const iceberg::TableMetadata& table, const migration::CopyTally& tally);
/// "3 snapshots, 10 files (1.5 MiB)"
std::string spell_copy(const json::object& copy);

}  // namespace nilas::cli
