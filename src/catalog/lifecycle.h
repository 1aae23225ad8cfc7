#pragma once

#include "catalog/entry.h"

/// Renaming and dropping tables and views, and the trash. None of it touches a table's files until it is freed.
/// Each change throws `no_such_table` or `no_such_view` if the entry has been renamed or dropped since it was seen.
namespace nilas::catalog {

inline constexpr std::int64_t staged_lifetime_ms = 7 * day_ms;

/// Sees the row as it is at the moment of the change, and throws to stop it.
using EntryCondition = std::function<void(const Entry&)>;

/// Within one bucket.
Entry rename_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen, const Namespace& space,
                   const std::string& name, const EntryCondition& condition = {});
Entry drop_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen,
                 const EntryCondition& condition = {});
Entry unregister_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen);

/// The dropped and unregistered entries, the latest first.
std::vector<Entry> list_trash(Catalog& catalog);
/// Makes an entry of the trash live again, in its own bucket.
Entry restore_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen, const Namespace& space,
                    const std::string& name);
/// The bytes that an entry's files take.
std::int64_t stored_bytes(Catalog& catalog, const Entry& entry);

/// Removes an entry that is not live, with all its files, for good. A call that is cut short is finished by
/// `free_expired`.
void free_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen);
/// Frees what has been in the trash for its time, and staged tables that were never committed.
void free_expired(Catalog& catalog);

/// What `caller` needs on an entry to give it a place in `space`. In another namespace other grants apply, so moving
/// it there takes all that those could give.
void require_move(const access::Caller& caller, const Entry& entry, access::Privilege on_entry, const Namespace& space);
access::Privilege create_privilege(EntryKind kind);

}  // namespace nilas::catalog
