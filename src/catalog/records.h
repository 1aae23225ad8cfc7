#pragma once

#include "catalog/entry.h"

/// Beside each table's folder lies a small record of its name and state, so that storage alone can rebuild the catalog.
/// A record is written after the change that it reflects; a mark stored with the change makes sure that it follows.
namespace nilas::catalog {

storage::ObjectKey record_key(const Entry& entry);

void mark_record_stale(sql::Session& session, const Entry& entry);

/// Writes the record if it is marked. A failure is logged and not thrown: the change stands, and so does the mark.
void refresh_record(Catalog& catalog, const std::string& entry_id);
void refresh_all_records(Catalog& catalog);

}  // namespace nilas::catalog
