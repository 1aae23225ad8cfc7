#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "iceberg/type.h"

namespace nilas::iceberg {

enum class TransformKind : std::uint8_t { identity, bucket, truncate, year, month, day, hour, always_null, unknown };

/// A partition or sort transform, as a value.
struct Transform {
  TransformKind kind = TransformKind::identity;
  /// The number of buckets or the width to truncate to, which is positive; otherwise 0.
  std::int32_t parameter = 0;
  /// How an `unknown` transform was written.
  std::string unknown_name;

  bool operator==(const Transform&) const = default;
};

/// A name that the spec does not have gives `unknown`. Throws `invalid` for a parameter that is out of range.
Transform parse_transform(std::string_view text);
/// "bucket[16]", "void", and so on.
std::string transform_name(const Transform& transform);

/// Whether the transform takes values of this type. `always_null` and `unknown` take any.
bool can_transform(const Transform& transform, const Type& source);
/// The type of the transform's values: `date` for `day`, and `string` for an unknown transform, as in Java.
Type result_type(const Transform& transform, const Type& source);

}  // namespace nilas::iceberg
