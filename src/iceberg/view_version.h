#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace nilas::iceberg {

struct ViewRepresentation {
  /// In lower case. Only "sql" has `sql` and `dialect`.
  std::string type = "sql";
  std::string sql;
  std::string dialect;
  json::object unknown_fields;

  [[nodiscard]] bool is_sql() const { return type == "sql"; }
  bool operator==(const ViewRepresentation&) const = default;
};

struct ViewVersion {
  std::int32_t id = 0;
  std::int64_t timestamp_ms = 0;
  std::int32_t schema_id = 0;
  StringMap summary;
  std::vector<ViewRepresentation> representations;
  std::optional<std::string> default_catalog;
  std::vector<std::string> default_namespace;
  json::object unknown_fields;

  /// Whether the two differ in no more than their ids and times.
  [[nodiscard]] bool same_as(const ViewVersion& other) const;
  /// Of its SQL representations, in lower case and sorted.
  [[nodiscard]] std::vector<std::string> dialects() const;
};

/// Throws `invalid`.
ViewVersion parse_view_version(const json::value& value);
json::object version_json(const ViewVersion& version);

}  // namespace nilas::iceberg
