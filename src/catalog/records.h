#pragma once

#include "catalog/entry.h"

/// Beside each table's folder lies a small record of its name, state and pointer, so that storage alone can rebuild the
/// catalog. A record is written after the change that it reflects; a mark stored with the change makes sure that it
/// follows.
namespace nilas::catalog {

storage::ObjectKey record_key(const Entry& entry);
/// Whether an entry in this state has one.
bool has_record(EntryState state);
/// Leaves one that is right as it is.
void write_record(storage::ObjectStore& objects, const Entry& entry);
/// The entry that a folder's record describes, without a lineage or a creator. Throws when it is damaged.
std::optional<Entry> read_record(storage::ObjectStore& objects, const std::string& bucket, const std::string& id);

void mark_record_stale(sql::Session& session, const Entry& entry);

/// Gives the revision that it wrote. A failure is logged and not thrown: the change stands, and so does the mark.
std::optional<std::int64_t> refresh_record(Catalog& catalog, const std::string& entry_id);
/// Writes those that are marked, and clears their marks.
void refresh_all_records(Catalog& catalog);

}  // namespace nilas::catalog
