#pragma once

#include "iceberg/table_metadata.h"

/// Giving a table another location. All but the paths, and the sizes of the files that hold paths, stays as it is.
namespace nilas::iceberg {

/// Where each file goes. Two spellings of one address stay two, since deletes match paths as they are spelled.
struct Relocation {
  /// Locations, without trailing slashes.
  std::string from;
  std::string to;

  /// A file keeps its path within the table, unless it has none or a file system could not take it.
  [[nodiscard]] std::string operator()(std::string_view uri) const;
};

/// Without its metadata log, and without the properties that send writers elsewhere.
TableMetadata relocate(TableMetadata table, const Relocation& relocation);

}  // namespace nilas::iceberg
