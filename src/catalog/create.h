#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/table_definition.h"
#include "iceberg/view_definition.h"

/// New tables and views, each in a location that the server chooses. The creator may use what it creates.
namespace nilas::catalog {

/// With no definition the table has no metadata until `point_to` gives it some.
Loaded create_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                    const std::optional<iceberg::TableDefinition>& definition, const StringMap& tags = {});

/// Reserves a location for a table that a later commit creates. The metadata that comes back is not stored.
Loaded stage_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::TableDefinition& definition);
/// The same again, for a reservation that exists.
Loaded describe_staged(Entry entry, const iceberg::TableDefinition& definition);

Loaded create_view(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::ViewDefinition& definition);

}  // namespace nilas::catalog
