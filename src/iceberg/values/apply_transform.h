#pragma once

#include <cstdint>
#include <string_view>

#include "iceberg/transform.h"
#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// The transform of a value of type `source`, which `can_transform` must allow. Truncated bytes point into `value`'s.
/// A result that overflows its type wraps around, as it does in the files that Java writes. Throws `invalid` for an
/// unknown transform.
ValueView apply_transform(const Transform& transform, TypeKind source, const ValueView& value);

/// Whether a <= b implies that transform(a) <= transform(b), overflow apart.
bool preserves_order(const Transform& transform);

/// The 32-bit hash behind `bucket`.
std::int32_t bucket_hash(TypeKind source, const ValueView& value);

/// The number of code points in UTF-8 text.
std::size_t code_points(std::string_view text);

}  // namespace nilas::iceberg
