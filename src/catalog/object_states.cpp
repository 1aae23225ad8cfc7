#include "catalog/object_states.h"

#include <algorithm>

namespace nilas::catalog {
namespace {

constexpr std::int64_t rows_per_read = 1000;

/// An unknown role is the one that is freed last.
ObjectRole parse_role(std::string_view text) {
  if (text == name_of(ObjectRole::named)) return ObjectRole::named;
  return text == name_of(ObjectRole::metadata) ? ObjectRole::metadata : ObjectRole::upload;
}

ObjectState read_state(sql::Row& row) {
  return {row.text(), row.text(), parse_role(row.text()), row.integer(), row.optional_integer(), row.integer()};
}

bool change_row(sql::Session& session, const Entry& owner, const ObjectState& seen, std::string_view state,
                std::optional<std::int64_t> marked_ms) {
  return session.count(
             "UPDATE objects SET state = ?7, marked_ms = ?8 WHERE owner = ?1 AND path = ?2 AND state = ?3 AND "
             "role = ?4 AND uploaded_ms = ?5 AND marked_ms IS NOT DISTINCT FROM ?6",
             {owner.id, seen.path, seen.state, name_of(seen.role), seen.uploaded_ms, seen.marked_ms, state,
              marked_ms}) == 1;
}

std::int64_t read_number(Catalog& catalog, std::string_view statement, const Entry& owner) {
  return catalog.store.read(
      [&](sql::Session& session) { return session.one(statement, {owner.id}, &sql::Row::integer).value_or(0); });
}

}  // namespace

void each_object(Catalog& catalog, const Entry& owner, std::string_view prefix,
                 const std::function<void(ObjectState&)>& visit) {
  std::string first(prefix);
  for (bool more = true; more;) {
    std::vector<ObjectState> rows = catalog.store.read([&](sql::Session& session) {
      return session.all(
          "SELECT path, state, role, uploaded_ms, marked_ms, size FROM objects WHERE owner = ?1 AND path >= ?2 "
          "ORDER BY path LIMIT ?3",
          {owner.id, first, rows_per_read + 1}, read_state);
    });
    more = std::ssize(rows) > rows_per_read;
    if (more) {
      first = std::move(rows.back().path);
      rows.pop_back();
    }
    for (ObjectState& row : rows) {
      if (!row.path.starts_with(prefix)) return;
      visit(row);
    }
  }
}

std::int64_t count_objects(Catalog& catalog, const Entry& owner) {
  return read_number(catalog, "SELECT COUNT(*) FROM objects WHERE owner = ?1", owner);
}

bool has_object_row(Catalog& catalog, const Entry& owner, std::string_view path) {
  return catalog.store.read([&](sql::Session& session) {
    return session.exists("SELECT 1 FROM objects WHERE owner = ?1 AND path = ?2", {owner.id, path});
  });
}

std::int64_t last_pending_upload_ms(Catalog& catalog, const Entry& owner) {
  return std::max(
      read_number(
          catalog,
          "SELECT MAX(uploaded_ms) FROM objects WHERE owner = ?1 AND role = 'upload' AND state IN ('claimed', 'live')",
          owner),
      read_number(
          catalog,
          "SELECT MAX(COALESCE(p.created_ms, u.created_ms)) FROM uploads u LEFT JOIN parts p ON p.upload = u.id "
          "WHERE u.owner = ?1",
          owner));
}

bool set_mark(sql::Session& session, const Entry& owner, const ObjectState& seen,
              std::optional<std::int64_t> marked_ms) {
  return change_row(session, owner, seen, seen.state, marked_ms);
}

bool condemn_object(sql::Session& session, const Entry& owner, const ObjectState& seen) {
  return change_row(session, owner, seen, "condemned", seen.marked_ms);
}

bool condemn_stray(sql::Session& session, const Entry& owner, const storage::ListedObject& file) {
  return session.count(
             "INSERT INTO objects VALUES (?1, ?2, 'condemned', 'upload', ?3, NULL, ?3, '', ?4, '', '', '') "
             "ON CONFLICT (owner, path) DO NOTHING",
             {owner.id, file.path, file.stored_ms, file.size}) == 1;
}

void remove_objects(Catalog& catalog, const Entry& owner, std::span<const std::string> condemned) {
  if (condemned.empty()) return;
  catalog.objects.remove_many(owner.folder(), condemned);
  catalog.store.write(
      [&](sql::Session& session) {
        for (const std::string& path : condemned) {
          session.execute("DELETE FROM objects WHERE owner = ?1 AND path = ?2 AND state = 'condemned'",
                          {owner.id, path});
          if (catalog.removals_may_be_late) retire_key(session, owner, path);
        }
      },
      storage::Durability::lazy);
}

std::int64_t last_proof_ms(Catalog& catalog, const Entry& owner) {
  return read_number(catalog, "SELECT proved_ms FROM sweeps WHERE entry = ?1", owner);
}

void record_proof(Catalog& catalog, const Entry& owner, std::int64_t proved_ms) {
  catalog.store.write(
      [&](sql::Session& session) {
        session.execute(
            "INSERT INTO sweeps SELECT id, ?2 FROM entries WHERE id = ?1 ON CONFLICT (entry) DO UPDATE SET proved_ms = "
            "?2",
            {owner.id, proved_ms});
      },
      storage::Durability::lazy);
}

}  // namespace nilas::catalog
