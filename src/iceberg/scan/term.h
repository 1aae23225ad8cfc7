#pragma once

#include <optional>
#include <string_view>

#include "iceberg/schema.h"
#include "iceberg/transform.h"

/// The operands of a filter's predicates, in the REST protocol's JSON.
namespace nilas::iceberg {

/// What names are looked up in.
struct NameScope {
  const Schema* schema = nullptr;
  bool case_sensitive = true;

  /// Throws `invalid` when there is no such column.
  [[nodiscard]] const Field& column(std::string_view name) const;
};

/// A transform of one column.
struct Term {
  const Field* column = nullptr;
  Transform transform;
  bool may_be_null = true;
};

/// Reads the older `term` form, in which a string is a column's name, and the newer value expressions. Nothing when
/// metadata cannot say anything about the operand: a constant, another function, or a column in a list or a map.
/// Throws `invalid` for a malformed term or an unknown column.
std::optional<Term> parse_term(const json::value& term, const NameScope& scope);

/// The plain value of a constant in any of its forms; nothing for any other value expression. Throws `invalid`.
std::optional<json::value> parse_constant(const json::value& operand);
/// The constants of `in` and `not-in`. Throws `invalid`.
json::array parse_constants(const json::value& values);

}  // namespace nilas::iceberg
