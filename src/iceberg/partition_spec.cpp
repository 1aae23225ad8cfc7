#include "iceberg/partition_spec.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

json::object partition_field_json(const PartitionField& field) {
  return with_unknown_fields({{"name", field.name},
                              {"transform", transform_name(field.transform)},
                              {"source-id", field.source_id},
                              {"field-id", field.field_id}},
                             field.unknown_fields);
}

void check_distinct(const std::vector<PartitionField>& fields) {
  std::set<std::string_view> names;
  std::set<std::int32_t> ids;
  for (const PartitionField& field : fields) {
    if (field.name.empty()) refuse("Cannot use an empty partition name");
    if (!names.insert(field.name).second) refuse("Cannot use partition name more than once: {}", field.name);
    if (!ids.insert(field.field_id).second) refuse("Cannot use partition field id more than once: {}", field.field_id);
  }
}

bool is_void(const PartitionField& field) {
  return field.transform.kind == TransformKind::always_null;
}

}  // namespace

std::int32_t PartitionSpec::highest_field_id() const {
  std::int32_t highest = first_partition_field_id - 1;
  for (const PartitionField& field : fields) highest = std::max(highest, field.field_id);
  return highest;
}

bool PartitionSpec::same_as(const PartitionSpec& other) const {
  return std::ranges::equal(fields, other.fields, [](const PartitionField& a, const PartitionField& b) {
    return a.source_id == b.source_id && a.transform == b.transform && a.name == b.name;
  });
}

PartitionSpec parse_partition_spec(const json::value& value) {
  check_json_bounds(value, "a partition spec");
  JsonFields spec_fields(value, "a partition spec");
  if (spec_fields.elements("fields").size() > limits::partition_fields) {
    refuse("A partition spec may have at most {} fields", limits::partition_fields);
  }
  std::int32_t without_id = 0;
  const auto parse_field = [&](const json::value& element) {
    JsonFields fields(element, "a partition field");
    const auto field_id = fields.optional<std::int32_t>("field-id");
    return PartitionField{.source_id = fields.required<std::int32_t>("source-id"),
                          .field_id = field_id ? *field_id : first_partition_field_id + without_id++,
                          .name = fields.required<std::string>("name"),
                          .transform = parse_transform(fields.required<std::string>("transform")),
                          .unknown_fields = fields.unread()};
  };
  PartitionSpec spec{.id = spec_fields.optional<std::int32_t>("spec-id").value_or(0),
                     .fields = parse_each(spec_fields, "fields", parse_field),
                     .unknown_fields = spec_fields.unread()};
  if (without_id != 0 && without_id != std::ssize(spec.fields)) {
    refuse("Either every field of a partition spec has a 'field-id', or none has");
  }
  check_distinct(spec.fields);
  return spec;
}

json::object spec_json(const PartitionSpec& spec) {
  return with_unknown_fields({{"spec-id", spec.id}, {"fields", array_of(spec.fields, partition_field_json)}},
                             spec.unknown_fields);
}

void check_readable(const PartitionSpec& spec, const Schema& schema) {
  for (const PartitionField& field : spec.fields) {
    const Field* namesake = schema.find(field.name);
    if (namesake != nullptr && namesake->id != field.source_id) {
      refuse("Partition field '{}' has the name of a column that is not its source", field.name);
    }
    const Field* source = schema.find(field.source_id);
    if (source != nullptr && !can_transform(field.transform, source->type)) {
      refuse("Invalid source type {} for transform {} of partition field '{}'", type_name(source->type),
             transform_name(field.transform), field.name);
    }
  }
}

void check_writable(const PartitionSpec& spec, const Schema& schema) {
  check_readable(spec, schema);
  for (const PartitionField& field : spec.fields) {
    if (is_void(field)) continue;
    const Field* source = schema.find(field.source_id);
    if (source == nullptr) refuse("Cannot find source column {} for partition field '{}'", field.source_id, field.name);
    if (!source->type.is_primitive()) refuse("Cannot partition by non-primitive column '{}'", source->name);
    for (const Field* outer = schema.parent(source->id); outer != nullptr; outer = schema.parent(outer->id)) {
      if (outer->type.kind != TypeKind::structure) {
        refuse("Cannot partition by '{}': it lies in a list or a map", schema.name_of(source->id));
      }
    }
  }
}

void check_field_ids_agree(const PartitionSpec& spec, const PartitionSpec& other) {
  for (const PartitionField& field : spec.fields) {
    const auto twin = std::ranges::find(other.fields, field.field_id, &PartitionField::field_id);
    if (twin == other.fields.end()) continue;
    const bool transforms_agree = twin->transform == field.transform || is_void(*twin) || is_void(field);
    if (twin->source_id != field.source_id || !transforms_agree) {
      refuse("Conflicting partition fields: '{}' cannot have id {}, which belongs to '{}' of spec {}", field.name,
             field.field_id, twin->name, other.id);
    }
  }
}

}  // namespace nilas::iceberg
