#pragma once

#include "iceberg/manifest/manifest_file.h"
#include "iceberg/scan/column_stats.h"
#include "iceberg/scan/expression.h"

namespace nilas::iceberg {

/// What metadata tells of the values of a column in a file, or of a partition field in a manifest.
struct ValueRange {
  /// Of the values that are neither null nor NaN; null when unknown.
  ValueView lower;
  ValueView upper;
  bool may_have_null = true;
  bool may_have_nan = true;
  bool only_null = false;
  bool only_nan = false;
  bool only_null_or_nan = false;
};

ValueRange range_of(TypeKind type, const ColumnStats& stats);
ValueRange range_of(TypeKind type, const PartitionSummary& summary);

/// False only when no value in the range of the predicate's column can pass it.
bool may_pass(const Predicate& predicate, const ValueRange& range);

/// False only when no row of the file can match.
bool may_match(const Expression& filter, const FileStats& file);

}  // namespace nilas::iceberg
