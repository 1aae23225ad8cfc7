#include "iceberg/scan/bind_filter.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/scan/literal.h"

namespace nilas::iceberg {
namespace {

using Kind = Expression::Kind;
using Place = Literal::Place;

enum class Shape : std::uint8_t { unary, comparison, set };

struct Spelling {
  std::string_view name;
  Operation operation;
  Shape shape;
};

constexpr std::array<Spelling, 14> spellings = {{
    {"is-null", Operation::is_null, Shape::unary},
    {"not-null", Operation::not_null, Shape::unary},
    {"is-nan", Operation::is_nan, Shape::unary},
    {"not-nan", Operation::not_nan, Shape::unary},
    {"lt", Operation::less, Shape::comparison},
    {"lt-eq", Operation::less_or_equal, Shape::comparison},
    {"gt", Operation::greater, Shape::comparison},
    {"gt-eq", Operation::greater_or_equal, Shape::comparison},
    {"eq", Operation::in, Shape::comparison},
    {"not-eq", Operation::not_in, Shape::comparison},
    {"starts-with", Operation::starts_with, Shape::comparison},
    {"not-starts-with", Operation::not_starts_with, Shape::comparison},
    {"in", Operation::in, Shape::set},
    {"not-in", Operation::not_in, Shape::set},
}};

/// `term OPERATION constants`, before the constants have a type.
struct Test {
  Operation operation;
  std::optional<Term> term;
  json::array constants;
};

Expression opaque() {
  return {.kind = Kind::opaque};
}

/// The operation with its operands swapped.
std::optional<Operation> mirrored(Operation operation) {
  using enum Operation;
  switch (operation) {
    case less: return greater;
    case greater: return less;
    case less_or_equal: return greater_or_equal;
    case greater_or_equal: return less_or_equal;
    case in:
    case not_in: return operation;
    default: return std::nullopt;
  }
}

std::optional<Term> parse_operand(const json::value& operand, const NameScope& scope) {
  return parse_constant(operand) ? std::nullopt : parse_term(operand, scope);
}

Test read_comparison(Operation operation, JsonFields& fields, const NameScope& scope) {
  const json::value* term = fields.find("term");
  const json::value& right = fields.at(fields.find("right") != nullptr || term == nullptr ? "right" : "value");
  Test test{operation, term != nullptr ? parse_term(*term, scope) : parse_operand(fields.at("left"), scope), {}};
  std::optional<json::value> constant = parse_constant(right);
  if (!constant) {
    test.term = parse_term(right, scope);
    const std::optional<Operation> swapped = mirrored(operation);
    if (term == nullptr) constant = parse_constant(fields.at("left"));
    if (!constant || !swapped) return {operation, std::nullopt, {}};
    test.operation = *swapped;
  }
  test.constants.push_back(*std::move(constant));
  return test;
}

Test read_test(const Spelling& spelling, JsonFields& fields, const NameScope& scope) {
  if (spelling.shape == Shape::comparison) return read_comparison(spelling.operation, fields, scope);
  const json::value* term = fields.find("term");
  return {spelling.operation, term != nullptr ? parse_term(*term, scope) : parse_operand(fields.at("child"), scope),
          spelling.shape == Shape::set ? parse_constants(fields.at("values")) : json::array()};
}

Expression bind_order(Predicate predicate, Literal literal) {
  const bool wants_less = predicate.operation == Operation::less || predicate.operation == Operation::less_or_equal;
  if (literal.place == (wants_less ? Place::below_all : Place::above_all)) return Expression::constant(false);
  if (literal.place == Place::just_above) {
    predicate.operation = wants_less ? Operation::less_or_equal : Operation::greater;
  } else if (literal.place != Place::exact) {
    return opaque();
  }
  predicate.values.push_back(std::move(literal.value));
  return Expression::test(std::move(predicate));
}

Expression bind_values(Predicate predicate, const Type& type, const json::array& constants) {
  bool clear = true;
  for (const json::value& constant : constants) {
    Literal literal = parse_literal(type, constant);
    clear = clear && literal.place != Place::unclear;
    if (literal.place == Place::exact) predicate.values.push_back(std::move(literal.value));
  }
  if (!clear) return opaque();
  if (predicate.values.empty()) return Expression::constant(predicate.operation == Operation::not_in);
  return Expression::test(std::move(predicate));
}

Expression bind_test(Operation operation, const Term& term, const json::array& constants) {
  const Type& source = term.column->type;
  const Type type = source.is_nested() ? Type{.kind = source.kind} : result_type(term.transform, source);
  Predicate predicate{.operation = operation,
                      .column = term.column->id,
                      .column_type = source.is_nested() ? type : source,
                      .transform = term.transform};
  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds) refuse("The filter tests '{}' as {}, but it is of type {}", term.column->name, wanted, type_name(type));
  };
  using enum Operation;
  switch (operation) {
    case is_null:
    case not_null:
      if (!term.may_be_null) return Expression::constant(operation == not_null);
      if (type.kind == TypeKind::unknown) return Expression::constant(operation == is_null);
      return Expression::test(std::move(predicate));
    case is_nan:
    case not_nan:
      require(type.kind == TypeKind::float32 || type.kind == TypeKind::float64, "a floating-point number");
      return Expression::test(std::move(predicate));
    case starts_with:
    case not_starts_with: require(type.kind == TypeKind::string, "a string"); [[fallthrough]];
    case in:
    case not_in: return bind_values(std::move(predicate), type, constants);
    default: return bind_order(std::move(predicate), parse_literal(type, constants[0]));
  }
}

class Binder {
 public:
  explicit Binder(const NameScope& scope) : scope_(scope) {}

  Expression bind(const json::value& filter, bool negated) {
    if (filter.is_bool()) return Expression::constant(filter.get_bool() != negated);
    JsonFields fields(filter, "a filter");
    const auto type = fields.required<std::string>("type");
    if (type == "true" || type == "false") return Expression::constant((type == "true") != negated);
    if (type == "literal") return Expression::constant(fields.required<bool>("value") != negated);
    if (type == "not") return bind(fields.at("child"), !negated);
    if (type == "and" || type == "or") {
      std::vector<Expression> children;
      children.push_back(bind(fields.at("left"), negated));
      children.push_back(bind(fields.at("right"), negated));
      return Expression::combine((type == "and") != negated ? Kind::all_of : Kind::any_of, std::move(children));
    }
    Expression bound = bind_predicate(type, fields, negated);
    bound.text = negated ? fmt::format(R"({{"type":"not","child":{}}})", to_text(filter)) : to_text(filter);
    return bound;
  }

 private:
  Expression bind_predicate(std::string_view type, JsonFields& fields, bool negated) {
    const auto* spelling = std::ranges::find(spellings, type, &Spelling::name);
    if (spelling == spellings.end()) refuse("A filter cannot be of type '{}'", type);
    if (++predicates_ > limits::scan_filter_predicates) {
      refuse("The filter has more than {} predicates", limits::scan_filter_predicates);
    }
    const Test test = read_test(*spelling, fields, scope_);
    if (!test.term) return opaque();
    return bind_test(negated ? negation(test.operation) : test.operation, *test.term, test.constants);
  }

  NameScope scope_;
  std::size_t predicates_ = 0;
};

}  // namespace

Expression bind_filter(const json::value& filter, const NameScope& scope) {
  return Binder(scope).bind(filter, false);
}

}  // namespace nilas::iceberg
