#include <fmt/format.h>

#include "base/text.h"
#include "maintenance/worker/rewrite.h"

namespace nilas::maintenance {
namespace {

/// Parquet holds a struct, list or map only through the values in it, and Iceberg stores none of type `unknown`.
bool is_stored(const iceberg::Field& field) {
  if (!field.type.is_nested()) return field.type.kind != iceberg::TypeKind::unknown;
  return field.type.kind == iceberg::TypeKind::structure ? std::ranges::any_of(field.type.fields, is_stored)
                                                         : std::ranges::all_of(field.type.fields, is_stored);
}

const iceberg::Field* find_unstorable(const std::vector<iceberg::Field>& fields) {
  for (const iceberg::Field& field : fields) {
    if (field.type.is_nested() && !is_stored(field)) return &field;
    if (field.type.kind == iceberg::TypeKind::fixed && field.type.length == 0) return &field;
    if (const iceberg::Field* within = find_unstorable(field.type.fields)) return within;
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> why_not_rewritable(const iceberg::TableMetadata& table) {
  if (table.properties.contains("encryption.key-id")) return "The table is encrypted, and Nilas has no key.";
  const iceberg::Schema& schema = table.current_schema();
  if (const iceberg::Field* field = find_unstorable(schema.fields())) {
    return fmt::format("The column {} has no values that Parquet can hold.", schema.name_of(field->id));
  }
  if (!std::ranges::any_of(schema.fields(), is_stored)) return "The table has no column that Parquet can hold.";
  return std::nullopt;
}

std::optional<std::string> why_not_rewritable(const catalog::Entry& table, const iceberg::ContentFile& file) {
  if (file.key_metadata) return "encrypted";
  if (equals_ignoring_case(file.format, "orc")) return "in ORC format";
  if (equals_ignoring_case(file.format, "avro")) return "in Avro format";
  if (file.is_deletion_vector()) {
    if (!file.referenced_data_file || !file.content_offset || !file.content_size_bytes) {
      return "a deletion vector that does not say where it lies";
    }
  } else if (!equals_ignoring_case(file.format, "parquet")) {
    return "in an unknown format";
  }
  if (!table.path_of(file.path)) return "outside the table's location";
  return std::nullopt;
}

}  // namespace nilas::maintenance
