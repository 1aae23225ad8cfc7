#include "iceberg/scan/column_stats.h"

#include <algorithm>

namespace nilas::iceberg {
namespace {

std::optional<std::size_t> place_of(std::span<const std::int32_t> columns, std::int32_t column) {
  const auto found = std::ranges::lower_bound(columns, column);
  if (found == columns.end() || *found != column) return std::nullopt;
  return static_cast<std::size_t>(found - columns.begin());
}

}  // namespace

const ColumnStats& FileStats::of(std::int32_t column) const {
  static constexpr ColumnStats unknown;
  const auto place = place_of(columns, column);
  return place ? stats[*place] : unknown;
}

void gather_stats(const Metrics& metrics, std::span<const std::int32_t> columns, std::span<ColumnStats> stats,
                  TextArena& arena) {
  const auto gather = [&]<typename T>(const ByColumn<T>& values, auto member) {
    for (const auto& [column, value] : values) {
      const auto place = place_of(columns, column);
      if (!place) continue;
      if constexpr (std::is_same_v<T, std::string>) {
        stats[*place].*member = arena.keep(value);
      } else {
        stats[*place].*member = value;
      }
    }
  };
  gather(metrics.column_sizes, &ColumnStats::size_bytes);
  gather(metrics.value_counts, &ColumnStats::values);
  gather(metrics.null_value_counts, &ColumnStats::nulls);
  gather(metrics.nan_value_counts, &ColumnStats::nans);
  gather(metrics.lower_bounds, &ColumnStats::lower);
  gather(metrics.upper_bounds, &ColumnStats::upper);
}

}  // namespace nilas::iceberg
