#include "iceberg/sort_order.h"

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

/// Whether the field is `first`, in any case. It must otherwise be `second`.
bool is_first_of(JsonFields& fields, std::string_view key, std::string_view first, std::string_view second) {
  const std::string word = to_lower(fields.required<std::string>(key));
  if (word != first && word != second)
    refuse("'{}' of a sort field must be {} or {}, not {}", key, first, second, word);
  return word == first;
}

SortField parse_sort_field(const json::value& value) {
  JsonFields fields(value, "a sort field");
  return {.source_id = fields.required<std::int32_t>("source-id"),
          .transform = parse_transform(fields.required<std::string>("transform")),
          .ascending = is_first_of(fields, "direction", "asc", "desc"),
          .nulls_first = is_first_of(fields, "null-order", "nulls-first", "nulls-last"),
          .unknown_fields = fields.unread()};
}

json::object sort_field_json(const SortField& field) {
  return with_unknown_fields({{"transform", transform_name(field.transform)},
                              {"source-id", field.source_id},
                              {"direction", field.ascending ? "asc" : "desc"},
                              {"null-order", field.nulls_first ? "nulls-first" : "nulls-last"}},
                             field.unknown_fields);
}

}  // namespace

SortOrder parse_sort_order(const json::value& value) {
  check_json_bounds(value, "a sort order");
  JsonFields fields(value, "a sort order");
  return {.id = fields.optional<std::int32_t>("order-id").value_or(0),
          .fields = parse_each(fields, "fields", parse_sort_field),
          .unknown_fields = fields.unread()};
}

json::object order_json(const SortOrder& order) {
  return with_unknown_fields({{"order-id", order.id}, {"fields", array_of(order.fields, sort_field_json)}},
                             order.unknown_fields);
}

void check_writable(const SortOrder& order, const Schema& schema) {
  for (const SortField& field : order.fields) {
    const Field* source = schema.find(field.source_id);
    if (source == nullptr) refuse("Cannot find source column {} for a sort field", field.source_id);
    if (!source->type.is_primitive()) refuse("Cannot sort by non-primitive column '{}'", source->name);
    if (!can_transform(field.transform, source->type)) {
      refuse("Invalid source type {} for transform {} of sort column '{}'", type_name(source->type),
             transform_name(field.transform), source->name);
    }
  }
}

}  // namespace nilas::iceberg
