#pragma once

#include "iceberg/table_metadata.h"

namespace nilas::worker {

/// Gives field ids to the columns of files that have none.
struct NameMapping {
  std::vector<std::string> names;
  std::optional<std::int32_t> field_id;
  std::vector<NameMapping> fields;

  /// Null when no field has that name, or that id.
  [[nodiscard]] const NameMapping* find(std::string_view name) const;
  [[nodiscard]] const NameMapping* find(std::int32_t id) const;
};

/// The root of `schema.name-mapping.default`. Throws `unsupported` when the table has none that can be read.
NameMapping name_mapping_of(const iceberg::TableMetadata& table);

}  // namespace nilas::worker
