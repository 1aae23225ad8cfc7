#include "iceberg/scan/projection.h"

#include <utility>

#include "iceberg/values/apply_transform.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"

namespace nilas::iceberg {
namespace {

/// The next value in the direction of `step`, where the type has one; otherwise the value itself.
ValueView next_to(const Type& type, const ValueView& value, int step) {
  ValueView next = value;
  if (const auto* unscaled = std::get_if<Int128>(&value)) next = *unscaled + step;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    if (std::int64_t sum = 0; !__builtin_add_overflow(*integer, step, &sum)) next = sum;
  }
  return fits(type, next) ? next : value;
}

/// Iceberg's Java library up to 0.10 put times before 1970 in the period after the right one, and such files remain.
bool may_be_one_period_late(const Transform& transform, TypeKind source, const ValueView& period) {
  const bool is_time = transform.kind >= TransformKind::year && transform.kind <= TransformKind::hour;
  return is_time && (transform.kind != TransformKind::day || source != TypeKind::date) &&
         std::get<std::int64_t>(period) < 0;
}

bool project_order(const Predicate& row, const Transform& transform, Predicate& partition) {
  const bool wants_less = row.operation == Operation::less || row.operation == Operation::less_or_equal;
  const bool strict = row.operation == Operation::less || row.operation == Operation::greater;
  const ValueView limit = next_to(row.column_type, view_of(row.values[0]), strict ? (wants_less ? -1 : 1) : 0);
  ValueView bound = transform_bound(transform, row.column_type.kind, limit);
  if (is_null(bound)) return false;
  if (wants_less && may_be_one_period_late(transform, row.column_type.kind, bound)) ++std::get<std::int64_t>(bound);
  partition.operation = wants_less ? Operation::less_or_equal : Operation::greater_or_equal;
  partition.values.push_back(copy_of(bound));
  return true;
}

void project_set(const Predicate& row, const Transform& transform, Predicate& partition) {
  for (const Value& value : row.values) {
    const ValueView result = apply_transform(transform, row.column_type.kind, view_of(value));
    partition.values.push_back(copy_of(result));
    if (may_be_one_period_late(transform, row.column_type.kind, result)) {
      partition.values.emplace_back(std::get<std::int64_t>(result) + 1);
    }
  }
}

bool project_prefix(const Predicate& row, const Transform& transform, Predicate& partition) {
  if (transform.kind != TransformKind::truncate) return false;
  const ValueView prefix = view_of(row.values[0]);
  const ValueView kept = apply_transform(transform, TypeKind::string, prefix);
  partition.values.push_back(copy_of(kept));
  return row.operation == Operation::starts_with || kept == prefix;
}

/// Completes `partition`, or returns false when the field says nothing about the predicate.
bool project_onto(const Predicate& row, const Transform& transform, Predicate& partition) {
  if (row.transform == transform) {
    partition.values = row.values;
    return true;
  }
  if (row.transform.kind != TransformKind::identity || transform.kind == TransformKind::unknown ||
      transform.kind == TransformKind::always_null || !can_transform(transform, row.column_type)) {
    return false;
  }
  using enum Operation;
  switch (row.operation) {
    case is_null:
    case not_null: return true;
    case in: project_set(row, transform, partition); return true;
    case less:
    case less_or_equal:
    case greater:
    case greater_or_equal: return project_order(row, transform, partition);
    case starts_with:
    case not_starts_with: return project_prefix(row, transform, partition);
    default: return false;
  }
}

}  // namespace

ValueView transform_bound(const Transform& transform, TypeKind source, const ValueView& bound) {
  if (transform.kind == TransformKind::identity || is_null(bound)) return bound;
  if (!preserves_order(transform)) return {};
  const ValueView result = apply_transform(transform, source, bound);
  if (transform.kind == TransformKind::truncate && compare(result, bound) > 0) return {};
  if (transform.kind == TransformKind::hour &&
      std::get<std::int64_t>(result) != floor_divide(std::get<std::int64_t>(bound), 3600 * ticks_per_second(source))) {
    return {};
  }
  return result;
}

Expression project(const Predicate& predicate, const PartitionSpec& spec) {
  std::vector<Expression> tests;
  for (std::size_t position = 0; position < spec.fields.size(); ++position) {
    const PartitionField& field = spec.fields[position];
    if (field.source_id != predicate.column) continue;
    Predicate partition{.operation = predicate.operation,
                        .column = static_cast<std::int32_t>(position),
                        .column_type = result_type(field.transform, predicate.column_type)};
    if (project_onto(predicate, field.transform, partition)) tests.push_back(Expression::test(std::move(partition)));
  }
  return Expression::combine(Expression::Kind::all_of, std::move(tests));
}

Expression project(const Expression& filter, const PartitionSpec& spec) {
  if (filter.kind == Expression::Kind::predicate) return project(filter.predicate, spec);
  if (filter.children.empty()) return Expression::constant(filter.kind != Expression::Kind::never);
  std::vector<Expression> children;
  children.reserve(filter.children.size());
  for (const Expression& child : filter.children) children.push_back(project(child, spec));
  return Expression::combine(filter.kind, std::move(children));
}

}  // namespace nilas::iceberg
