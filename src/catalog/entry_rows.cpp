#include "catalog/entry_rows.h"

#include "base/error.h"
#include "catalog/changes.h"
#include "catalog/records.h"

namespace nilas::catalog {
namespace {

/// Between the namespace and the name in a page's cursor. No name holds it.
constexpr char cursor_separator = '\x1e';

Entry read_entry(sql::Row& row) {
  return {row.text(),
          parse_entry_kind(row.text()),
          parse_entry_state(row.text()),
          {row.text(), levels_of(row.text()), row.text()},
          row.text(),
          row.text(),
          row.text(),
          row.integer(),
          row.integer(),
          row.text(),
          row.integer(),
          row.integer(),
          row.text()};
}

std::optional<Entry> select_entry(sql::Session& session, std::string_view condition, sql::Parameters parameters) {
  std::vector<Entry> entries = select_entries(session, condition, parameters);
  return entries.empty() ? std::nullopt : std::optional(std::move(entries.front()));
}

std::optional<Entry> find_live(sql::Session& session, const EntryName& name) {
  return select_entry(session, "bucket = ?1 AND namespace = ?2 AND name = ?3 AND state = 'live'",
                      {name.bucket, joined(name.levels), name.name});
}

std::string_view title_of(EntryKind kind) {
  return kind == EntryKind::table ? "Table" : "View";
}

void check_new_name(sql::Session& session, const std::optional<Entry>& before, const Entry& entry) {
  if (!find_namespace_by_id(session, entry.namespace_resource().id())) fail_no_such_namespace(entry.name.levels);
  if (before && before->state == EntryState::live) {
    if (const std::optional<Entry> other = find_live(session, entry.name)) {
      fail(ErrorKind::already_exists, "Cannot rename {} to {}. {} already exists", before->name.dotted(),
           entry.name.dotted(), title_of(other->kind));
    }
  } else {
    check_name_is_free(session, entry);
  }
}

bool holds_location(EntryState state) {
  return state == EntryState::live || state == EntryState::staged || state == EntryState::unregistered;
}

/// A creation that was never finished gives way to another at its very path.
void claim_location(sql::Session& session, const Entry& entry) {
  std::optional<Entry> other = find_owner(session, entry.name.bucket, entry.prefix);
  if (other && other->state == EntryState::staged && other->prefix == entry.prefix) {
    other->state = EntryState::condemned;
    invariant(store_entry(session, *other));
  }
  other = find_overlapping(session, entry.name.bucket, entry.prefix);
  if (other) {
    fail(ErrorKind::already_exists, "{} cannot lie at {}: locations must not overlap, and {} has {}",
         entry.name.dotted(), entry.location(), other->name.dotted(), other->location());
  }
}

}  // namespace

std::vector<Entry> select_entries(sql::Session& session, std::string_view condition, sql::Parameters parameters) {
  return session.all(std::string("SELECT * FROM entries WHERE ").append(condition), parameters, read_entry);
}

std::optional<Entry> find_entry_by_id(sql::Session& session, std::string_view id) {
  return select_entry(session, "id = ?1", {id});
}

std::optional<Entry> find_entry_by_id(Catalog& catalog, std::string_view id) {
  return catalog.store.read([&](sql::Session& session) { return find_entry_by_id(session, id); });
}

std::optional<Entry> find_owner(sql::Session& session, std::string_view bucket, std::string_view key) {
  const std::string folder = std::string(key) + '/';
  std::optional<Entry> nearest = select_entry(session,
                                              "bucket = ?1 AND prefix || '/' <= ?2 AND state IN ('live', 'staged', "
                                              "'unregistered') ORDER BY prefix || '/' DESC LIMIT 1",
                                              {bucket, folder});
  return nearest && folder.starts_with(nearest->prefix + '/') ? std::move(nearest) : std::nullopt;
}

std::optional<Entry> find_owner(Catalog& catalog, std::string_view bucket, std::string_view key) {
  return catalog.store.read([&](sql::Session& session) { return find_owner(session, bucket, key); });
}

std::vector<Entry> owners_from(sql::Session& session, std::string_view bucket, std::string_view first,
                               std::int64_t count) {
  return select_entries(session,
                        "bucket = ?1 AND prefix || '/' >= ?2 AND state IN ('live', 'staged', 'unregistered') ORDER BY "
                        "prefix || '/' LIMIT ?3",
                        {bucket, first, count});
}

std::optional<Entry> find_overlapping(sql::Session& session, std::string_view bucket, const std::string& prefix) {
  for (Entry& next : owners_from(session, bucket, prefix + '/', 1)) {
    if (next.prefix.starts_with(prefix + '/')) return std::move(next);
  }
  return find_owner(session, bucket, prefix);
}

std::vector<Entry> find_dropped_owners(Catalog& catalog, std::string_view bucket, std::string_view key) {
  return catalog.store.read([&](sql::Session& session) {
    std::vector<Entry> found;
    for (std::size_t end = key.find('/'); end != std::string_view::npos; end = key.find('/', end + 1)) {
      found.append_range(select_entries(session,
                                        "bucket = ?1 AND prefix = ?2 AND state = 'dropped' ORDER BY updated_ms DESC",
                                        {bucket, key.substr(0, end)}));
    }
    return found;
  });
}

std::optional<Entry> find_entry(Catalog& catalog, const EntryName& name) {
  return catalog.store.read([&](sql::Session& session) { return find_live(session, name); });
}

Entry get_entry(Catalog& catalog, EntryKind kind, const EntryName& name) {
  std::optional<Entry> entry = find_entry(catalog, name);
  if (entry && entry->kind == kind) return std::move(*entry);
  get_bucket(catalog, name.bucket);
  fail_no_such_entry(kind, name);
}

/// The row was read after the stamp, so it is current for whoever finds the same stamp.
struct StampedEntry {
  std::int64_t stamp;
  Entry entry;
};

Entry get_entry_for(Catalog& catalog, const access::Caller& caller, EntryKind kind, const EntryName& name) {
  if (!catalog.store.is_shared() || !caller.entries_stamp) return get_entry(catalog, kind, name);
  const std::string spelled = name.spelled();
  const std::shared_ptr<const StampedEntry> known = catalog.loaded_entries.find(spelled);
  if (known && known->stamp == caller.entries_stamp && known->entry.kind == kind && known->entry.name == name)
    return known->entry;
  Entry entry = get_entry(catalog, kind, name);
  catalog.loaded_entries.put(spelled, std::make_shared<StampedEntry>(*caller.entries_stamp, entry));
  return entry;
}

Page<Entry> list_entries(Catalog& catalog, EntryKind kind, std::string_view bucket, const std::optional<Levels>& levels,
                         const PageRequest& request) {
  const std::string condition =
      std::string(levels ? "namespace = ?2 AND name > ?3" : "(namespace, name) > (?2, ?3)") +
      " AND bucket = ?1 AND state = 'live' AND kind = ?4 AND substr(name, 1, length(?5)) = ?5 "
      "ORDER BY namespace, name LIMIT ?6";
  const auto fetch = [&](std::string_view after, std::int64_t count) {
    const std::size_t separator = after.find(cursor_separator);
    const std::string space = levels ? joined(*levels) : std::string(after.substr(0, separator));
    return catalog.store.read([&](sql::Session& session) {
      return select_entries(session, condition,
                            {bucket, space, after.substr(separator + 1), name_of(kind), request.prefix, count});
    });
  };
  return fill_page<Entry>(request, fetch, [](const Entry& entry) {
    return joined(entry.name.levels) + cursor_separator + entry.name.name;
  });
}

Entry reread(sql::Session& session, const Entry& seen) {
  std::optional<Entry> entry = find_entry_by_id(session, seen.id);
  if (!entry || entry->state != seen.state || entry->name != seen.name) fail_no_such_entry(seen.kind, seen.name);
  return std::move(*entry);
}

void check_name_is_free(sql::Session& session, const Entry& entry) {
  const std::optional<Entry> other = find_live(session, entry.name);
  if (!other) return;
  fail(ErrorKind::already_exists, "{}{} already exists: {}", title_of(other->kind),
       other->kind == entry.kind ? "" : " with same name", entry.name.dotted());
}

bool store_entry(sql::Session& session, Entry& entry) {
  const std::optional<Entry> before = find_entry_by_id(session, entry.id);
  if ((before ? before->revision : 0) != entry.revision) return false;
  const bool moved = !before || before->state != entry.state || before->name != entry.name;
  if (moved && entry.state == EntryState::live) check_new_name(session, before, entry);
  if (entry.is_in_warehouse() && holds_location(entry.state) && !(before && holds_location(before->state)))
    claim_location(session, entry);

  ++entry.revision;
  entry.updated_ms = now_ms();
  if (moved) {
    session.execute("DELETE FROM entries WHERE id = ?1", {entry.id});
    session.execute("INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15)",
                    {entry.id, name_of(entry.kind), name_of(entry.state), entry.name.bucket, joined(entry.name.levels),
                     entry.name.name, entry.lineage, entry.prefix, entry.metadata_path, entry.metadata_version,
                     entry.revision, entry.created_by, entry.created_ms, entry.updated_ms, entry.scheme});
  } else {
    session.execute(
        "UPDATE entries SET metadata_path = ?2, metadata_version = ?3, revision = ?4, updated_ms = ?5 WHERE id = ?1",
        {entry.id, entry.metadata_path, entry.metadata_version, entry.revision, entry.updated_ms});
  }
  mark_record_stale(session, entry);
  if (before && entry.state == EntryState::live) note_change(session, entry.id);
  return true;
}

}  // namespace nilas::catalog
