#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/requirement.h"
#include "iceberg/update.h"

namespace nilas::catalog {

/// Checks the requirements against the view as it is now, and applies the updates to that.
Loaded commit_view(Catalog& catalog, const access::Origin& origin, const Entry& view,
                   std::span<const iceberg::ViewRequirement> requirements, std::vector<iceberg::ViewUpdate> updates);

}  // namespace nilas::catalog
