#pragma once

#include "iceberg/partition_spec.h"
#include "iceberg/scan/expression.h"

namespace nilas::iceberg {

/// A filter on partitions that every partition with a matching row passes: the spec's inclusive projection.
Expression project(const Expression& filter, const PartitionSpec& spec);
Expression project(const Predicate& predicate, const PartitionSpec& spec);

/// The transform of one end of a range. Null when the transform does not keep the order, or the result overflows.
ValueView transform_bound(const Transform& transform, TypeKind source, const ValueView& bound);

}  // namespace nilas::iceberg
