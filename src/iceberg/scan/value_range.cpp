#include "iceberg/scan/value_range.h"

#include <algorithm>

#include "iceberg/scan/projection.h"
#include "iceberg/values/binary.h"

namespace nilas::iceberg {
namespace {

bool is_floating(TypeKind type) {
  return type == TypeKind::float32 || type == TypeKind::float64;
}

void set_bounds(ValueRange& range, TypeKind type, std::optional<std::string_view> lower,
                std::optional<std::string_view> upper) {
  // Java orders UUIDs as signed numbers and others as unsigned bytes, and a file does not say who wrote it. Spatial
  // bounds are corners of a box.
  if ((type == TypeKind::uuid && lower != upper) || type == TypeKind::geometry || type == TypeKind::geography) return;
  const auto decode = [&](std::optional<std::string_view> bytes) {
    const ValueView value = bytes ? decode_value(type, *bytes) : ValueView();
    return is_nan(value) ? ValueView() : without_negative_zero(value);
  };
  range.lower = decode(lower);
  range.upper = decode(upper);
}

bool may_be_in(const std::vector<Value>& values, const ValueView& lower, const ValueView& upper) {
  const auto first =
      std::ranges::partition_point(values, [&](const Value& value) { return compare(view_of(value), lower) < 0; });
  return first != values.end() && (is_null(upper) || compare(view_of(*first), upper) <= 0);
}

bool may_start_with(std::string_view prefix, const ValueView& lower, const ValueView& upper) {
  const auto start = [&](const ValueView& bound) { return std::get<std::string_view>(bound).substr(0, prefix.size()); };
  return (is_null(lower) || start(lower) <= prefix) && (is_null(upper) || start(upper) >= prefix);
}

}  // namespace

ValueRange range_of(TypeKind type, const ColumnStats& stats) {
  ValueRange range{.may_have_null = stats.nulls != 0,
                   .may_have_nan = is_floating(type) && stats.nans != 0,
                   .only_null = stats.values >= 0 && stats.nulls == stats.values,
                   .only_nan = stats.values >= 0 && stats.nans == stats.values};
  range.only_null_or_nan = range.only_null || range.only_nan;
  set_bounds(range, type, stats.lower, stats.upper);
  return range;
}

ValueRange range_of(TypeKind type, const PartitionSummary& summary) {
  ValueRange range{.may_have_null = summary.contains_null,
                   .may_have_nan = is_floating(type) && summary.contains_nan != false};
  range.only_null_or_nan = !summary.lower_bound && (range.may_have_null || range.may_have_nan);
  range.only_null = range.only_null_or_nan && !range.may_have_nan;
  range.only_nan = range.only_null_or_nan && !range.may_have_null && summary.contains_nan == true;
  set_bounds(range, type, summary.lower_bound, summary.upper_bound);
  return range;
}

bool may_pass(const Predicate& predicate, const ValueRange& range) {
  const ValueView lower = transform_bound(predicate.transform, predicate.column_type.kind, range.lower);
  const ValueView upper = transform_bound(predicate.transform, predicate.column_type.kind, range.upper);
  const bool all_in_bounds = !range.may_have_null && !range.may_have_nan && !is_null(lower) && !is_null(upper);
  switch (predicate.operation) {
    case Operation::is_null: return range.may_have_null;
    case Operation::not_null: return !range.only_null;
    case Operation::is_nan: return range.may_have_nan && !range.only_null;
    case Operation::not_nan: return !range.only_nan;
    case Operation::less:
    case Operation::less_or_equal: return !range.only_null_or_nan && (is_null(lower) || predicate.accepts(lower));
    case Operation::greater:
    case Operation::greater_or_equal: return !range.only_null_or_nan && (is_null(upper) || predicate.accepts(upper));
    case Operation::in: return !range.only_null_or_nan && may_be_in(predicate.values, lower, upper);
    case Operation::not_in: return !all_in_bounds || lower != upper || predicate.accepts(lower);
    case Operation::starts_with:
      return !range.only_null && may_start_with(std::get<std::string>(predicate.values[0]), lower, upper);
    case Operation::not_starts_with: return !all_in_bounds || predicate.accepts(lower) || predicate.accepts(upper);
  }
  return true;
}

bool may_match(const Expression& filter, const FileStats& file) {
  return filter.may_match([&](const Predicate& predicate) {
    return may_pass(predicate, range_of(predicate.column_type.kind, file.of(predicate.column)));
  });
}

}  // namespace nilas::iceberg
