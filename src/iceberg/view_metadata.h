#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "iceberg/view_version.h"

namespace nilas::iceberg {

inline constexpr std::int32_t view_format_version = 1;

struct VersionLogEntry {
  std::int64_t timestamp_ms = 0;
  std::int32_t version_id = 0;
};

/// The contents of a view's metadata.json. Whatever `parse_view_metadata`, `new_view` and `apply` return has passed
/// `validate`.
struct ViewMetadata {
  std::string uuid;
  std::string location;
  StringMap properties;
  std::vector<Schema> schemas;
  std::int32_t current_version_id = 0;
  std::vector<ViewVersion> versions;
  std::vector<VersionLogEntry> version_log;
  json::object unknown_fields;

  /// Null when the id is absent.
  [[nodiscard]] const Schema* find_schema(std::int32_t id) const;
  [[nodiscard]] const ViewVersion* find_version(std::int32_t id) const;

  [[nodiscard]] const ViewVersion& current_version() const;
};

/// Throws `invalid`.
ViewMetadata parse_view_metadata(const json::value& value);
std::string serialize(const ViewMetadata& view);

/// Throws `invalid` for a view format version that Nilas does not have.
void check_view_format(std::int32_t format_version);

/// Throws `invalid` unless the parts fit together so that Iceberg's Java library can load the view.
void validate(const ViewMetadata& view);

}  // namespace nilas::iceberg
