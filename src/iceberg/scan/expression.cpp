#include "iceberg/scan/expression.h"

#include <algorithm>

namespace nilas::iceberg {
namespace {

bool precedes(const ValueView& a, const ValueView& b) {
  return compare(a, b) < 0;
}

bool has_prefix(const ValueView& value, const Value& prefix) {
  const auto* text = std::get_if<std::string_view>(&value);
  return text != nullptr && text->starts_with(std::get<std::string>(prefix));
}

}  // namespace

bool Predicate::accepts(const ValueView& value) const {
  const ValueView term = without_negative_zero(value);
  using enum Operation;
  switch (operation) {
    case is_null:
    case not_null: return iceberg::is_null(term) == (operation == is_null);
    case is_nan:
    case not_nan: return iceberg::is_nan(term) == (operation == is_nan);
    case less:
    case greater_or_equal: return precedes(term, view_of(values[0])) == (operation == less);
    case greater:
    case less_or_equal: return precedes(view_of(values[0]), term) == (operation == greater);
    case in:
    case not_in: return std::ranges::binary_search(values, term, precedes, view_of) == (operation == in);
    case starts_with:
    case not_starts_with: return has_prefix(term, values[0]) == (operation == starts_with);
  }
  return true;
}

Expression Expression::test(Predicate predicate) {
  std::vector<Value>& values = predicate.values;
  std::ranges::sort(values, precedes, view_of);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return {.kind = Kind::predicate, .predicate = std::move(predicate)};
}

Expression Expression::combine(Kind kind, std::vector<Expression> children) {
  const bool decisive = kind == Kind::any_of;
  if (std::ranges::contains(children, constant(decisive).kind, &Expression::kind)) return constant(decisive);
  std::erase_if(children, [](const Expression& child) { return child.kind <= Kind::never; });
  if (children.empty()) return constant(!decisive);
  if (children.size() == 1) return std::move(children[0]);
  return {.kind = kind, .children = std::move(children)};
}

}  // namespace nilas::iceberg
