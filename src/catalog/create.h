#pragma once

#include "catalog/metadata_file.h"
#include "iceberg/table_definition.h"
#include "iceberg/view_definition.h"

/// New tables and views, each in the location that `new_entry` gives it. The creator may use what it creates.
namespace nilas::catalog {

/// With no definition the table has no metadata until `point_to` gives it some.
Loaded create_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                    const std::optional<iceberg::TableDefinition>& definition, const StringMap& tags = {},
                    std::string_view location = {});

/// Reserves a location for a table that a later commit creates. The metadata that comes back is not stored.
Loaded stage_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::TableDefinition& definition, std::string_view location);
/// The same for any row to be. `also` runs in its transaction.
Entry stage_entry(Catalog& catalog, Entry entry, const std::function<void(sql::Session&)>& also);
/// What `stage_table` returns, for a reservation that exists.
Loaded describe_staged(Entry entry, const iceberg::TableDefinition& definition);

Loaded create_view(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::ViewDefinition& definition, std::string_view location);

}  // namespace nilas::catalog
