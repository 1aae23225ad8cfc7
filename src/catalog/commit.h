#pragma once

#include "catalog/table_change.h"

/// The one path by which a table's metadata changes. Commits to a table are linearizable.
/// Any error but `state_unknown` means that nothing was applied.
namespace nilas::catalog {

/// Commits that wait for the same table are checked one by one and share one write; each gets back the file written.
Loaded commit_table(Catalog& catalog, const access::Origin& origin, const TableChange& change);

/// All or nothing, across a crash too.
void commit_tables(Catalog& catalog, const access::Origin& origin, std::span<const TableChange> changes);

}  // namespace nilas::catalog
