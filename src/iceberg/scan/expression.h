#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/transform.h"
#include "iceberg/values/value.h"

namespace nilas::iceberg {

/// Each is next to its negation.
enum class Operation : std::uint8_t {
  is_null,
  not_null,
  is_nan,
  not_nan,
  less,
  greater_or_equal,
  greater,
  less_or_equal,
  in,  ///< Equality too.
  not_in,
  starts_with,
  not_starts_with,
};

constexpr Operation negation(Operation operation) {
  return static_cast<Operation>(static_cast<unsigned>(operation) ^ 1U);
}

/// A test of `transform(column)`.
struct Predicate {
  Operation operation = Operation::is_null;
  /// A field id; in a projection, the position of a partition field.
  std::int32_t column = 0;
  Type column_type;
  Transform transform;
  /// Ascending and distinct; never null, NaN or -0.0.
  std::vector<Value> values;

  /// Whether one value of the term passes. As in Java, null is below every value and NaN above.
  [[nodiscard]] bool accepts(const ValueView& value) const;
};

/// A filter that is bound to a schema, with each `not` pushed down into a predicate.
struct Expression {
  enum class Kind : std::uint8_t {
    always,
    never,
    all_of,
    any_of,
    predicate,
    /// A test that only the client can evaluate. Any row may pass it.
    opaque,
  };

  Kind kind = Kind::always;
  std::vector<Expression> children;
  Predicate predicate;
  /// A predicate or opaque test as the client wrote it, in JSON, which is the form that it can surely read back.
  std::string text;

  static Expression constant(bool value) { return {.kind = value ? Kind::always : Kind::never}; }
  /// Puts the predicate's values in order.
  static Expression test(Predicate predicate);
  /// `kind` is `all_of` or `any_of`. Constants are folded away.
  static Expression combine(Kind kind, std::vector<Expression> children);

  /// Whether a row may pass, given whether one `may_pass(predicate)`.
  template <typename MayPass>
  [[nodiscard]] bool may_match(const MayPass& may_pass) const {
    if (kind == Kind::predicate) return may_pass(predicate);
    const bool decisive = kind == Kind::any_of;
    for (const Expression& child : children) {
      if (child.may_match(may_pass) == decisive) return decisive;
    }
    return !decisive && kind != Kind::never;
  }

  /// Calls `visit` with each expression of kind `predicate`.
  template <typename Visit>
  void for_each_test(const Visit& visit) const {
    if (kind == Kind::predicate) visit(*this);
    for (const Expression& child : children) child.for_each_test(visit);
  }
};

/// Filters take -0.0 and 0.0 for one number.
inline ValueView without_negative_zero(const ValueView& value) {
  const auto* number = std::get_if<double>(&value);
  return number != nullptr && *number == 0 ? ValueView(0.0) : value;
}

}  // namespace nilas::iceberg
