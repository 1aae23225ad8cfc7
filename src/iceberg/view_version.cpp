#include "iceberg/view_version.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

ViewRepresentation parse_representation(const json::value& value) {
  JsonFields fields(value, "a view representation");
  ViewRepresentation representation{.type = to_lower(fields.required<std::string>("type"))};
  if (representation.is_sql()) {
    representation.sql = fields.required<std::string>("sql");
    representation.dialect = fields.required<std::string>("dialect");
  }
  representation.unknown_fields = fields.unread();
  return representation;
}

json::object representation_json(const ViewRepresentation& representation) {
  json::object object{{"type", representation.type}};
  if (representation.is_sql()) {
    object["sql"] = representation.sql;
    object["dialect"] = representation.dialect;
  }
  return with_unknown_fields(std::move(object), representation.unknown_fields);
}

}  // namespace

bool ViewVersion::same_as(const ViewVersion& other) const {
  return schema_id == other.schema_id && summary == other.summary && representations == other.representations &&
         default_catalog == other.default_catalog && default_namespace == other.default_namespace &&
         unknown_fields == other.unknown_fields;
}

std::vector<std::string> ViewVersion::dialects() const {
  std::vector<std::string> names;
  for (const ViewRepresentation& representation : representations) {
    if (representation.is_sql()) names.push_back(to_lower(representation.dialect));
  }
  std::ranges::sort(names);
  return names;
}

ViewVersion parse_view_version(const json::value& value) {
  check_json_bounds(value, "a view version");
  JsonFields fields(value, "a view version");
  ViewVersion version{.id = fields.required<std::int32_t>("version-id"),
                      .timestamp_ms = fields.required<std::int64_t>("timestamp-ms"),
                      .schema_id = fields.required<std::int32_t>("schema-id"),
                      .summary = fields.required<StringMap>("summary"),
                      .representations = parse_each(fields, "representations", parse_representation),
                      .default_catalog = fields.optional<std::string>("default-catalog"),
                      .default_namespace = fields.required<std::vector<std::string>>("default-namespace"),
                      .unknown_fields = fields.unread()};
  for (const std::string& level : version.default_namespace) {
    if (level.contains('\0')) refuse("'default-namespace' of a view version cannot hold a null character");
  }
  return version;
}

json::object version_json(const ViewVersion& version) {
  json::object object{{"version-id", version.id},
                      {"timestamp-ms", version.timestamp_ms},
                      {"schema-id", version.schema_id},
                      {"summary", to_json(version.summary)},
                      {"default-namespace", to_json(version.default_namespace)},
                      {"representations", array_of(version.representations, representation_json)}};
  if (version.default_catalog) object["default-catalog"] = *version.default_catalog;
  return with_unknown_fields(std::move(object), version.unknown_fields);
}

}  // namespace nilas::iceberg
