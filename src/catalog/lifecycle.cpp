#include "catalog/lifecycle.h"

#include "access/grants.h"
#include "base/error.h"
#include "base/log.h"
#include "catalog/changes.h"
#include "catalog/entry_rows.h"
#include "catalog/records.h"
#include "catalog/space.h"
#include "catalog/tags.h"
#include "catalog/uploads.h"

namespace nilas::catalog {
namespace {

constexpr std::int64_t rows_per_transaction = 10'000;

Entry change_row(Catalog& catalog, const access::Origin& origin, const Entry& seen,
                 const std::function<void(Entry&)>& change) {
  Entry entry;
  catalog.store.write([&](sql::Session& session) {
    entry = reread(session, seen);
    change(entry);
    invariant(store_entry(session, entry));
    origin.record(session, entry.id);
  });
  refresh_record(catalog, entry.id);
  return entry;
}

void check_same_bucket(const Entry& entry, const Namespace& space) {
  if (entry.name.bucket != space.bucket) refuse("A {} cannot move to another bucket", name_of(entry.kind));
}

/// Forgets the files before it removes them, so that an upload under way finds its claim gone and cleans up.
void remove_condemned(Catalog& catalog, const Entry& entry) {
  const NamedLock lock(catalog, entry.id);
  for (std::int64_t removed = rows_per_transaction; removed == rows_per_transaction;) {
    catalog.store.write([&](sql::Session& session) {
      removed = session.count(
          "DELETE FROM objects WHERE owner = ?1 AND path IN (SELECT path FROM objects WHERE owner = ?1 LIMIT ?2)",
          {entry.id, rows_per_transaction});
    });
  }
  catalog.objects.remove(record_key(entry));
  catalog.objects.remove_folder(entry.folder());
  catalog.store.write([&](sql::Session& session) {
    session.execute("DELETE FROM entries WHERE id = ?1", {entry.id});
    session.execute("DELETE FROM stale_records WHERE entry = ?1", {entry.id});
    session.execute("DELETE FROM sweeps WHERE entry = ?1", {entry.id});
    forget_tags(session, entry.id);
    forget_maintenance(session, entry.id);
    access::forget_grants(session, entry.id);
  });
  catalog.metadata.erase(entry.id);
  abort_stale_uploads(catalog, 0);
}

}  // namespace

Entry rename_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen, const Namespace& space,
                   const std::string& name, const EntryCondition& condition) {
  check_same_bucket(seen, space);
  return change_row(catalog, origin, seen, [&](Entry& entry) {
    if (condition) condition(entry);
    entry.move_to(space, name);
    if (entry.name == seen.name) {
      fail(ErrorKind::already_exists, "Cannot rename {} to the name that it has already", seen.name.dotted());
    }
  });
}

Entry drop_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen, const EntryCondition& condition) {
  return change_row(catalog, origin, seen, [&](Entry& entry) {
    if (condition) condition(entry);
    entry.state = EntryState::dropped;
  });
}

Entry unregister_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen) {
  return change_row(catalog, origin, seen, [](Entry& entry) { entry.state = EntryState::unregistered; });
}

std::vector<Entry> list_trash(Catalog& catalog) {
  return catalog.store.read([](sql::Session& session) {
    return select_entries(
        session, "state <> 'live' AND state IN ('dropped', 'unregistered') ORDER BY updated_ms DESC, created_ms DESC",
        {});
  });
}

Entry restore_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen, const Namespace& space,
                    const std::string& name) {
  invariant(seen.state == EntryState::dropped || seen.state == EntryState::unregistered);
  check_same_bucket(seen, space);
  return change_row(catalog, origin, seen, [&](Entry& entry) {
    entry.state = EntryState::live;
    entry.move_to(space, name);
  });
}

std::int64_t stored_bytes(Catalog& catalog, const Entry& entry) {
  return catalog.store.read([&](sql::Session& session) {
    return session.one("SELECT CAST(SUM(size) AS BIGINT) FROM objects WHERE owner = ?1", {entry.id}, &sql::Row::integer)
        .value_or(0);
  });
}

void free_entry(Catalog& catalog, const access::Origin& origin, const Entry& seen) {
  invariant(seen.state != EntryState::live);
  remove_condemned(catalog, change_row(catalog, origin, seen, [&](Entry& entry) {
                     // Restored and dropped again, it has its whole time in the trash anew.
                     if (entry.revision != seen.revision) fail_no_such_entry(seen.kind, seen.name);
                     entry.state = EntryState::condemned;
                   }));
}

void free_expired(Catalog& catalog) {
  const std::int64_t now = now_ms();
  const std::vector<Entry> expired = catalog.store.read([&](sql::Session& session) {
    return select_entries(session,
                          "state <> 'live' AND (state = 'condemned' OR (state = 'dropped' AND updated_ms <= ?1) OR "
                          "(state = 'staged' AND updated_ms <= ?2))",
                          {now - catalog.trash_ms, now - staged_lifetime_ms});
  });
  for (const Entry& entry : expired) {
    try {
      make_room(catalog);
      free_entry(catalog, {}, entry);
      log::at(log::Level::info, "Freed the {} {} {} ({})", name_of(entry.state), name_of(entry.kind),
              entry.name.spelled(), entry.id);
    } catch (const Error& error) {
      log::at(log::Level::warning, "{} ({}) was not freed. {}", entry.name.spelled(), entry.id, error.what());
    }
  }
}

void require_move(const access::Caller& caller, const Entry& entry, access::Privilege on_entry,
                  const Namespace& space) {
  caller.require(entry.lineage == space.lineage ? access::Privileges{on_entry} : access::entry_editor,
                 entry.resource());
  caller.require({create_privilege(entry.kind)}, space.resource());
}

access::Privilege create_privilege(EntryKind kind) {
  return kind == EntryKind::table ? access::Privilege::create_table : access::Privilege::create_view;
}

}  // namespace nilas::catalog
