#include "iceberg/schema.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "iceberg/json_bounds.h"

namespace nilas::iceberg {
namespace {

struct FieldPlace {
  const Field* field;
  const Field* parent;
};

std::int32_t id_at(const FieldPlace& place) {
  return place.field->id;
}

/// Lists the fields at every depth, and checks that no two have one dotted name.
struct FieldWalk {
  std::vector<FieldPlace> places;
  std::unordered_set<std::string> names;
  std::size_t name_bytes = 0;

  void visit(const Type& type, const Field* parent, const std::string& prefix) {
    for (const Field& field : type.fields) {
      const std::string name = prefix + field.name;
      name_bytes += name.size();
      if (name_bytes > limits::schema_name_bytes) {
        refuse("Invalid schema: its field names take more than {} bytes", limits::schema_name_bytes);
      }
      if (!names.insert(name).second) refuse("Invalid schema: multiple fields for name {}", name);
      places.push_back({.field = &field, .parent = parent});
      if (field.type.is_nested()) visit(field.type, &field, name + '.');
    }
  }
};

struct NameSearch {
  bool case_sensitive;
  /// Whether names leave out the "element" or "value" that leads into a struct.
  bool is_short;

  [[nodiscard]] const Field* in(const Type& type, std::string_view name) const {
    for (const Field& field : type.fields) {
      if (const Field* found = at_or_under(field, name)) return found;
    }
    return nullptr;
  }

  [[nodiscard]] const Field* at_or_under(const Field& field, std::string_view name) const {
    const std::string_view head = name.substr(0, field.name.size());
    if (case_sensitive ? head != field.name : !equals_ignoring_case(head, field.name)) return nullptr;
    if (head.size() == name.size()) return &field;
    if (name[head.size()] != '.') return nullptr;
    return inside(field.type, name.substr(head.size() + 1));
  }

  [[nodiscard]] const Field* inside(const Type& type, std::string_view name) const {
    const bool is_collection = type.kind == TypeKind::list || type.kind == TypeKind::map;
    if (!is_short || !is_collection || type.fields.back().type.kind != TypeKind::structure) return in(type, name);
    const Field* key = type.kind == TypeKind::map ? at_or_under(type.fields.front(), name) : nullptr;
    return key != nullptr ? key : in(type.fields.back().type, name);
  }
};

void check_identifier(const Schema& schema, std::int32_t id) {
  const Field* field = schema.find(id);
  if (field == nullptr) refuse("Invalid identifier field {}: the schema has no field with that id", id);
  const auto refuse_field = [&](std::string_view reason) {
    refuse("Invalid identifier field '{}': {}", schema.name_of(id), reason);
  };
  if (!field->type.is_primitive()) refuse_field("its type is not primitive");
  if (!field->required) refuse_field("it is optional");
  if (field->type.kind == TypeKind::float32 || field->type.kind == TypeKind::float64) {
    refuse_field("it is a float or a double");
  }
  for (const Field* outer = schema.parent(id); outer != nullptr; outer = schema.parent(outer->id)) {
    if (outer->type.kind != TypeKind::structure) refuse_field("it lies in a list or a map");
    if (!outer->required) refuse_field("it lies in an optional struct");
  }
}

bool needs_v3(TypeKind kind) {
  using enum TypeKind;
  return std::ranges::contains(std::array{timestamp_ns, timestamptz_ns, unknown, geometry, geography, variant}, kind);
}

void check_before_v3(const Schema& schema, const Type& type) {
  for (const Field& field : type.fields) {
    if (needs_v3(field.type.kind)) {
      refuse("Invalid type for {}: {} is not supported until v3", schema.name_of(field.id), type_name(field.type));
    }
    if (!field.initial_default.is_null()) {
      refuse("Invalid initial default for {}: a default is not supported until v3", schema.name_of(field.id));
    }
    check_before_v3(schema, field.type);
  }
}

void renumber(Type& type, std::int32_t& last_id) {
  for (Field& field : type.fields) field.id = ++last_id;
  for (Field& field : type.fields) renumber(field.type, last_id);
}

}  // namespace

struct Schema::Body {
  std::int32_t id = 0;
  Type root;
  std::vector<std::int32_t> identifier_field_ids;
  /// In the order of field ids.
  std::vector<FieldPlace> places;
  std::string json_text;

  [[nodiscard]] FieldPlace place_of(std::int32_t field_id) const {
    const auto found = std::ranges::lower_bound(places, field_id, {}, id_at);
    return found != places.end() && id_at(*found) == field_id ? *found : FieldPlace{};
  }
};

Schema::Schema(std::int32_t id, Type root, std::vector<std::int32_t> identifier_field_ids) {
  if (root.kind != TypeKind::structure) refuse("Invalid schema: it must be a struct, not {}", type_name(root));
  std::ranges::sort(identifier_field_ids);
  identifier_field_ids.erase(std::ranges::unique(identifier_field_ids).begin(), identifier_field_ids.end());
  const auto body = std::make_shared<Body>(id, std::move(root), std::move(identifier_field_ids));
  body_ = body;

  FieldWalk walk;
  walk.visit(body->root, nullptr, "");
  std::ranges::sort(walk.places, {}, id_at);
  const auto repeat = std::ranges::adjacent_find(walk.places, {}, id_at);
  if (repeat != walk.places.end()) refuse("Invalid schema: multiple fields for id {}", id_at(*repeat));
  body->places = std::move(walk.places);
  for (const std::int32_t field_id : body->identifier_field_ids) check_identifier(*this, field_id);

  json::value value = type_json(body->root);
  value.get_object()["schema-id"] = id;
  if (const auto& ids = body->identifier_field_ids; !ids.empty()) {
    value.get_object()["identifier-field-ids"] = json::array(ids.begin(), ids.end());
  }
  body->json_text = to_text(value);
  body->json_text.shrink_to_fit();
}

std::int32_t Schema::id() const {
  return body_->id;
}

const Type& Schema::root() const {
  return body_->root;
}

const std::vector<std::int32_t>& Schema::identifier_field_ids() const {
  return body_->identifier_field_ids;
}

std::int32_t Schema::lowest_field_id() const {
  return body_->places.empty() ? 0 : id_at(body_->places.front());
}

std::int32_t Schema::highest_field_id() const {
  return body_->places.empty() ? 0 : id_at(body_->places.back());
}

const std::string& Schema::json_text() const {
  return body_->json_text;
}

const Field* Schema::find(std::int32_t field_id) const {
  return body_->place_of(field_id).field;
}

const Field* Schema::find(std::string_view name, bool case_sensitive) const {
  const Field* field = NameSearch{.case_sensitive = case_sensitive, .is_short = false}.in(root(), name);
  if (field != nullptr || !name.contains('.')) return field;
  return NameSearch{.case_sensitive = case_sensitive, .is_short = true}.in(root(), name);
}

const Field* Schema::parent(std::int32_t field_id) const {
  return body_->place_of(field_id).parent;
}

std::string Schema::name_of(std::int32_t field_id) const {
  const FieldPlace place = body_->place_of(field_id);
  if (place.field == nullptr) return {};
  return place.parent == nullptr ? place.field->name : name_of(place.parent->id) + '.' + place.field->name;
}

Schema Schema::with_id(std::int32_t id) const {
  return id == body_->id ? *this : Schema(id, root(), identifier_field_ids());
}

bool Schema::same_as(const Schema& other) const {
  return highest_field_id() == other.highest_field_id() && identifier_field_ids() == other.identifier_field_ids() &&
         root() == other.root();
}

Schema parse_schema(const json::value& value) {
  check_json_bounds(value, "a schema");
  JsonFields fields(value, "a schema");
  Type root = parse_type(value);
  root.unknown_fields.erase("schema-id");
  root.unknown_fields.erase("identifier-field-ids");
  return {fields.optional<std::int32_t>("schema-id").value_or(0), std::move(root),
          fields.optional<std::vector<std::int32_t>>("identifier-field-ids").value_or(std::vector<std::int32_t>())};
}

void check_format_version(const Schema& schema, std::int32_t format_version) {
  if (format_version < 3) check_before_v3(schema, schema.root());
}

Schema with_fresh_ids(const Schema& schema) {
  Type root = schema.root();
  std::int32_t last_id = 0;
  renumber(root, last_id);
  Schema fresh(0, root);
  if (schema.identifier_field_ids().empty()) return fresh;
  std::vector<std::int32_t> identifiers;
  for (const std::int32_t id : schema.identifier_field_ids())
    identifiers.push_back(matching_field_id(schema, id, fresh));
  return {0, std::move(root), std::move(identifiers)};
}

std::int32_t matching_field_id(const Schema& schema, std::int32_t field_id, const Schema& renumbered) {
  const Field* outer = schema.parent(field_id);
  const Type& siblings = outer != nullptr ? outer->type : schema.root();
  const Type& new_siblings =
      outer != nullptr ? renumbered.find(matching_field_id(schema, outer->id, renumbered))->type : renumbered.root();
  return new_siblings.fields.at(schema.find(field_id) - siblings.fields.data()).id;
}

}  // namespace nilas::iceberg
