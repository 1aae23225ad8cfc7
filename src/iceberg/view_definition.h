#pragma once

#include <cstdint>
#include <string>

#include "iceberg/view_metadata.h"

namespace nilas::iceberg {

/// What a client asks of a new view.
struct ViewDefinition {
  Schema schema;
  ViewVersion version;
  StringMap properties;
};

/// Reads `schema`, `view-version` and `properties` of a create-view request. Throws `invalid`.
ViewDefinition parse_view_definition(const json::value& request);

/// The first metadata of a view: version 1 on schema 0. Throws `invalid`.
ViewMetadata new_view(const ViewDefinition& definition, std::string uuid, std::string location, std::int64_t now_ms);

}  // namespace nilas::iceberg
