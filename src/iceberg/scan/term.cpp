#include "iceberg/scan/term.h"

#include <fmt/format.h>

#include "base/error.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

std::optional<Term> reference_to(const Field& column, const Schema& schema) {
  Term term{.column = &column, .may_be_null = !column.required};
  for (const Field* outer = schema.parent(column.id); outer != nullptr; outer = schema.parent(outer->id)) {
    if (outer->type.kind != TypeKind::structure) return std::nullopt;
    term.may_be_null = term.may_be_null || !outer->required;
  }
  return term;
}

const Field& referenced_column(JsonFields& fields, const NameScope& scope) {
  if (const auto id = fields.optional<std::int32_t>("id")) {
    const Field* column = scope.schema->find(*id);
    if (column == nullptr) refuse("Cannot find the field with id {} in schema {}", *id, scope.schema->id());
    return *column;
  }
  return scope.column(fields.required<std::string>(fields.find("term") != nullptr ? "term" : "name"));
}

std::optional<Term> transformed(std::optional<Term> term, const Transform& transform) {
  if (!term || term->transform.kind != TransformKind::identity || transform.kind == TransformKind::unknown ||
      transform.kind == TransformKind::always_null) {
    return std::nullopt;
  }
  if (!can_transform(transform, term->column->type)) {
    refuse("The filter applies {} to '{}', which is of type {}", transform_name(transform), term->column->name,
           type_name(term->column->type));
  }
  term->transform = transform;
  return term;
}

/// Empty for a function of another catalog. Nilas has no functions of its own, so a bare name is one of Iceberg's.
std::string iceberg_function(const json::value& function) {
  constexpr std::string_view reserved = "iceberg_functions";
  if (function.is_string()) return std::string(function.get_string());
  std::vector<std::string> parts;
  if (function.is_array()) {
    parts = json_as<std::vector<std::string>>(function, "A filter's function");
  } else {
    JsonFields fields(function, "a filter's function");
    parts = fields.required<std::vector<std::string>>("identifier");
    if (auto catalog = fields.optional<std::string>("catalog")) parts.insert(parts.begin(), *std::move(catalog));
  }
  return parts.size() == 1 || (parts.size() == 2 && parts[0] == reserved) ? parts.back() : "";
}

std::optional<Term> applied(JsonFields& fields, const NameScope& scope) {
  std::string name = iceberg_function(fields.at("function"));
  const json::array& arguments = fields.elements("arguments");
  const bool has_parameter = name == "bucket" || name == "truncate";
  if (has_parameter && arguments.size() == 2) {
    const std::optional<json::value> parameter = parse_constant(arguments[0]);
    if (!parameter) return std::nullopt;
    name = fmt::format("{}[{}]", name, json_as<std::int32_t>(*parameter, "The first argument of a transform"));
  }
  const Transform transform = parse_transform(name);
  if (transform.kind == TransformKind::unknown && !has_parameter) return std::nullopt;
  if (arguments.size() != (has_parameter ? 2U : 1U)) refuse("The filter gives {} the wrong number of arguments", name);
  if (parse_constant(arguments.back())) return std::nullopt;
  return transformed(parse_term(arguments.back(), scope), transform);
}

json::value typed_constant(const json::value& value, const json::value* data_type) {
  if (data_type == nullptr) return value;
  const Type type = parse_type(*data_type);
  const std::optional<Value> parsed = parse_value(type, value);
  if (!parsed) refuse("A literal of the filter is not of its data-type, {}", type_name(type));
  return value_json(type, view_of(*parsed));
}

}  // namespace

const Field& NameScope::column(std::string_view name) const {
  const Field* found = schema->find(name, case_sensitive);
  if (found == nullptr) refuse("Cannot find field '{}' in schema {}", name, schema->id());
  return *found;
}

std::optional<Term> parse_term(const json::value& term, const NameScope& scope) {
  if (term.is_string()) return reference_to(scope.column(term.get_string()), *scope.schema);
  JsonFields fields(term, "a filter's term");
  const auto type = fields.required<std::string>("type");
  if (type == "reference") return reference_to(referenced_column(fields, scope), *scope.schema);
  if (type == "apply") return applied(fields, scope);
  if (type != "transform") refuse("A filter's term cannot be of type '{}'", type);
  return transformed(parse_term(fields.at("term"), scope), parse_transform(fields.required<std::string>("transform")));
}

std::optional<json::value> parse_constant(const json::value& operand) {
  if (!operand.is_object()) return operand;
  JsonFields fields(operand, "a filter's operand");
  if (fields.at("type") != "literal") return std::nullopt;
  return typed_constant(fields.at("value"), fields.find("data-type"));
}

json::array parse_constants(const json::value& values) {
  json::array constants;
  if (values.is_array()) {
    for (const json::value& operand : values.get_array()) {
      std::optional<json::value> constant = parse_constant(operand);
      if (!constant) refuse("The values of 'in' and 'not-in' must be literals");
      constants.push_back(*std::move(constant));
    }
    return constants;
  }
  JsonFields fields(values, "a filter's values");
  const json::value* data_type = fields.find("data-type");
  for (const json::value& value : fields.required<json::array>("values")) {
    constants.push_back(typed_constant(value, data_type));
  }
  return constants;
}

}  // namespace nilas::iceberg
