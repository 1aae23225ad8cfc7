#pragma once

#include <span>

#include "iceberg/manifest/manifest_entry.h"
#include "worker/rows/leaf.h"

namespace parquet {
class SchemaDescriptor;
}

namespace nilas::worker {

/// The values of identity partition fields, by source column, in the binary single-value form.
using Identities = iceberg::ByColumn<std::optional<std::string>>;

/// In `LeafSource::defs`, for a null where the table allows none.
inline constexpr Level forbidden_level = -1;

/// Where a file has the entries of one leaf.
struct LeafSource {
  /// The file's column; none when it lacks even the top-level field.
  std::optional<int> column;
  /// Otherwise the file lacks the leaf, and the column only shows where the struct that would hold it is.
  bool has_values = false;
  /// The column's entries that repeat deeper than this are not the leaf's.
  Level max_rep = 0;
  /// The leaf's definition level for each of the column's; without a column, the one level of every row.
  std::vector<Level> defs;
  /// The value of a leaf that the file lacks.
  iceberg::Value constant;
};

/// Finds each leaf by field id, or by the table's name mapping in a file without ids. One that is absent takes its
/// identity partition value, its initial default or null. Throws `unsupported` for a file that does not fit.
std::vector<LeafSource> project(const parquet::SchemaDescriptor& file, std::span<const Leaf> leaves,
                                const iceberg::TableMetadata& table, const Identities& identities);

}  // namespace nilas::worker
