#include "iceberg/scan/partition_filter.h"

#include <fmt/format.h>

#include "iceberg/scan/projection.h"
#include "iceberg/scan/value_range.h"

namespace nilas::iceberg {
namespace {

/// Engines disagree on how null and NaN compare, so such a partition value settles only the tests for them.
bool may_have_passing_rows(const Expression& projection, std::span<const Value> partition) {
  return projection.may_match([&](const Predicate& predicate) {
    const ValueView value = view_of(partition[predicate.column]);
    return (!predicate.values.empty() && (is_null(value) || is_nan(value))) || predicate.accepts(value);
  });
}

}  // namespace

PartitionFilter::PartitionFilter(const Expression& filter, const PartitionSpec& spec)
    : filter_(&filter), field_count_(spec.fields.size()), projection_(project(filter, spec)) {
  filter.for_each_test([&](const Expression& test) {
    Predicate opposite = test.predicate;
    opposite.operation = negation(opposite.operation);
    sides_[&test] = {.passing = project(test.predicate, spec), .failing = project(opposite, spec)};
  });
}

bool PartitionFilter::may_match(const ManifestFile& manifest) const {
  return projection_.may_match([&](const Predicate& predicate) {
    if (!manifest.partitions || manifest.partitions->size() != field_count_) return true;
    return may_pass(predicate, range_of(predicate.column_type.kind, (*manifest.partitions)[predicate.column]));
  });
}

bool PartitionFilter::may_match(std::span<const Value> partition) const {
  return projection_.may_match(
      [&](const Predicate& predicate) { return predicate.accepts(view_of(partition[predicate.column])); });
}

std::string_view PartitionFilter::residual_of_test(const Expression& test, std::span<const Value> partition) const {
  const Sides& sides = sides_.at(&test);
  if (!may_have_passing_rows(sides.passing, partition)) return "false";
  if (!may_have_passing_rows(sides.failing, partition)) return "true";
  return test.text;
}

std::string PartitionFilter::residual_of(const Expression& filter, std::span<const Value> partition) const {
  using enum Expression::Kind;
  switch (filter.kind) {
    case always: return "true";
    case never: return "false";
    case opaque: return filter.text;
    case predicate: return std::string(residual_of_test(filter, partition));
    case all_of:
    case any_of: break;
  }
  const std::string_view neutral = filter.kind == all_of ? "true" : "false";
  std::string result(neutral);
  for (const Expression& child : filter.children) {
    std::string part = residual_of(child, partition);
    if (part == neutral) continue;
    if (part == "true" || part == "false") return part;
    result = result == neutral ? std::move(part)
                               : fmt::format(R"({{"type":"{}","left":{},"right":{}}})",
                                             filter.kind == all_of ? "and" : "or", result, part);
  }
  return result;
}

std::string PartitionFilter::residual(std::span<const Value> partition) const {
  return residual_of(*filter_, partition);
}

}  // namespace nilas::iceberg
