#pragma once

#include "catalog/entry.h"

/// Reads and writes the rows of tables and views.
namespace nilas::catalog {

/// The rows that meet an SQL condition, which may end in ORDER BY and LIMIT.
std::vector<Entry> select_entries(sql::Session& session, std::string_view condition, sql::Parameters parameters);

/// In any state.
std::optional<Entry> find_entry_by_id(sql::Session& session, std::string_view id);
std::optional<Entry> find_entry_by_id(Catalog& catalog, std::string_view id);

// A live, staged or unregistered entry holds its location, and no two such locations overlap.

/// The holder of a key of that bucket.
std::optional<Entry> find_owner(sql::Session& session, std::string_view bucket, std::string_view key);
std::optional<Entry> find_owner(Catalog& catalog, std::string_view bucket, std::string_view key);
/// Holders in the order of their keys, from the one whose keys start with `first` or come after it.
std::vector<Entry> owners_from(sql::Session& session, std::string_view bucket, std::string_view first,
                               std::int64_t count);
/// A holder at, around or within a location.
std::optional<Entry> find_overlapping(sql::Session& session, std::string_view bucket, const std::string& prefix);
/// The dropped entries that held a key; at one location, the latest first.
std::vector<Entry> find_dropped_owners(Catalog& catalog, std::string_view bucket, std::string_view key);

/// A live one, of either kind.
std::optional<Entry> find_entry(Catalog& catalog, const EntryName& name);
/// Throws `no_such_table` or `no_such_view`, also when the namespace is missing.
Entry get_entry(Catalog& catalog, EntryKind kind, const EntryName& name);
/// The same, as it was when `caller` was admitted or later, so not for a request that has changed it. That spares a
/// shared store a query while no entry changes.
Entry get_entry_for(Catalog& catalog, const access::Caller& caller, EntryKind kind, const EntryName& name);
/// The live ones of a namespace; with no `levels`, of the whole bucket.
Page<Entry> list_entries(Catalog& catalog, EntryKind kind, std::string_view bucket, const std::optional<Levels>& levels,
                         const PageRequest& request);

/// The row as it is now. Throws `no_such_table` or `no_such_view` if its name or state has changed since `seen`.
Entry reread(sql::Session& session, const Entry& seen);
/// Throws `already_exists` if a table or view has the name that `entry` wants.
void check_name_is_free(sql::Session& session, const Entry& entry);

/// The compare-and-set: stores `entry` and advances its revision, or returns false if the row has changed since it was
/// read. Throws if it takes a name that is in use, or one in a namespace that has gone, or a location that is held.
[[nodiscard]] bool store_entry(sql::Session& session, Entry& entry);

}  // namespace nilas::catalog
