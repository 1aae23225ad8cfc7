#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/scan/text_arena.h"

namespace nilas::iceberg {

/// One file's metrics for one column. A negative count is unknown.
struct ColumnStats {
  std::int64_t size_bytes = -1;
  std::int64_t values = -1;
  std::int64_t nulls = -1;
  std::int64_t nans = -1;
  std::optional<std::string_view> lower;
  std::optional<std::string_view> upper;
};

/// One file's metrics for some columns, whose ids ascend.
struct FileStats {
  std::span<const std::int32_t> columns;
  std::span<const ColumnStats> stats;

  /// All unknown for any other column.
  [[nodiscard]] const ColumnStats& of(std::int32_t column) const;
};

/// Fills `stats`, which has an element for each of the ascending `columns`. Bounds are copied into `arena`.
void gather_stats(const Metrics& metrics, std::span<const std::int32_t> columns, std::span<ColumnStats> stats,
                  TextArena& arena);

}  // namespace nilas::iceberg
