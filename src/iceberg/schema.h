#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "iceberg/type.h"

namespace nilas::iceberg {

/// An immutable, valid schema with an index of its fields and its serialized form. Copies share one body.
class Schema {
 public:
  /// `root` is a struct. Throws `invalid` when ids or full names repeat, or an identifier field cannot be one.
  Schema(std::int32_t id, Type root, std::vector<std::int32_t> identifier_field_ids = {});

  [[nodiscard]] std::int32_t id() const;
  [[nodiscard]] const Type& root() const;
  [[nodiscard]] const std::vector<Field>& fields() const { return root().fields; }
  /// In ascending order.
  [[nodiscard]] const std::vector<std::int32_t>& identifier_field_ids() const;
  /// Both are 0 when there are no fields.
  [[nodiscard]] std::int32_t lowest_field_id() const;
  [[nodiscard]] std::int32_t highest_field_id() const;
  [[nodiscard]] const std::string& json_text() const;

  /// A field at any depth, or null. The pointer lives as long as any copy of this schema.
  [[nodiscard]] const Field* find(std::int32_t field_id) const;
  /// By dotted name: "place.city", "tags.element", "scores.value.rank" or, for short, "scores.rank".
  [[nodiscard]] const Field* find(std::string_view name, bool case_sensitive = true) const;
  /// The field that holds this one; null for a top-level or absent one.
  [[nodiscard]] const Field* parent(std::int32_t field_id) const;
  /// The full dotted name; empty for an absent field.
  [[nodiscard]] std::string name_of(std::int32_t field_id) const;

  [[nodiscard]] Schema with_id(std::int32_t id) const;
  /// Whether the two have the same columns and identifier fields, whatever their schema ids.
  [[nodiscard]] bool same_as(const Schema& other) const;

 private:
  struct Body;
  std::shared_ptr<const Body> body_;
};

/// An absent `schema-id` reads as 0. Throws `invalid`.
Schema parse_schema(const json::value& value);

/// Throws `invalid` when the schema has a type or a default that this format version lacks.
void check_format_version(const Schema& schema, std::int32_t format_version);

/// Schema 0 with the same names and types, numbered from 1: a struct's own fields first, then what each holds.
Schema with_fresh_ids(const Schema& schema);
/// The id that a field of `schema`, which must exist, has in `with_fresh_ids(schema)`.
std::int32_t matching_field_id(const Schema& schema, std::int32_t field_id, const Schema& renumbered);

}  // namespace nilas::iceberg
