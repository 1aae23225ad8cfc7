#include "iceberg/view_definition.h"

#include <array>

#include "iceberg/properties.h"
#include "iceberg/update.h"

namespace nilas::iceberg {

ViewDefinition parse_view_definition(const json::value& request) {
  JsonFields fields(request, "a create-view request");
  return {.schema = parse_schema(fields.at("schema")),
          .version = parse_view_version(fields.at("view-version")),
          .properties = read_properties(fields)};
}

ViewMetadata new_view(const ViewDefinition& definition, std::string uuid, std::string location, std::int64_t now_ms) {
  ViewVersion version = definition.version;
  version.id = 1;
  version.schema_id = last_added;
  version.timestamp_ms = now_ms;
  const auto updates = std::to_array<ViewUpdate>({AddSchema{definition.schema}, AddViewVersion{std::move(version)},
                                                  SetCurrentViewVersion{}, SetProperties{definition.properties}});
  const ViewMetadata empty{.uuid = std::move(uuid), .location = std::move(location)};
  return iceberg::apply(empty, updates, now_ms).value();
}

}  // namespace nilas::iceberg
