#include "catalog/warehouse/loose_files.h"

#include <unordered_set>

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/parallel.h"
#include "catalog/entry_rows.h"
#include "catalog/object_states.h"

namespace nilas::catalog {
namespace {

constexpr std::int64_t loose_rows_per_read = 1000;
constexpr std::int64_t removed_file_kept_ms = minute_ms;
constexpr std::size_t copying_threads = 8;
/// A file is stored as KEY~TIME-RANDOM, so that storage alone says which is the latest at each key.
constexpr std::size_t stamp_bytes = 23;

std::string stamped(std::string_view key) {
  return fmt::format("{}~{:013}-{}", key, now_ms(), to_hex(random_bytes(4)));
}

std::optional<Entry> loose_owner(sql::Session& session, std::string_view bucket) {
  std::vector<Entry> found =
      select_entries(session, "state <> 'live' AND state = 'loose' AND bucket || '' = ?1", {bucket});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<LooseFile> select_loose(sql::Session& session, const Entry& owner, std::string_view first,
                                    std::int64_t count) {
  return session.all(
      "SELECT f.name, f.sent_by, o.created_ms, o.headers, o.size, o.etag, o.crc64, o.block_crcs, o.path FROM "
      "loose_files f JOIN objects o ON o.owner = f.owner AND o.path = f.path WHERE f.owner = ?1 AND f.name >= ?2 ORDER "
      "BY f.name LIMIT ?3",
      {owner.id, first, count}, [&](sql::Row& row) {
        return LooseFile{owner.id,
                         row.text(),
                         row.text(),
                         {row.integer(), parse_headers(row.text()), read_content_columns(row), owner.key(row.text())}};
      });
}

std::optional<LooseFile> loose_file_at(sql::Session& session, const Entry& owner, std::string_view key) {
  std::vector<LooseFile> found = select_loose(session, owner, key, 1);
  return !found.empty() && found.front().key == key ? std::optional(std::move(found.front())) : std::nullopt;
}

void replace_loose_file(sql::Session& session, const Entry& owner, std::string_view path, std::string_view user_id,
                        const LooseCondition& condition) {
  const std::string_view key = path.substr(0, path.size() - stamp_bytes);
  const std::optional<LooseFile> before = loose_file_at(session, owner, key);
  condition(before ? &*before : nullptr);
  if (before) remove_loose_file(session, *before);
  session.execute("INSERT INTO loose_files VALUES (?1, ?2, ?3, ?4)", {owner.id, key, path, user_id});
}

void each_loose_file_in(Catalog& catalog, const Entry& table, const std::function<void(LooseFile&)>& visit) {
  const std::optional<Entry> owner = find_loose_owner(catalog, table.name.bucket);
  if (!owner) return;
  const std::string folder = table.prefix + '/';
  // There is seldom any.
  std::int64_t count = 1;
  for (std::string first = folder;; count = loose_rows_per_read) {
    std::vector<LooseFile> files = loose_files_from(catalog, *owner, first, count);
    for (LooseFile& file : files) {
      if (!file.key.starts_with(folder)) return;
      first = file.key + '\0';
      visit(file);
    }
    if (std::ssize(files) < count) return;
  }
}

}  // namespace

std::optional<Entry> find_loose_owner(Catalog& catalog, std::string_view bucket) {
  return catalog.store.read([&](sql::Session& session) { return loose_owner(session, bucket); });
}

std::string create_loose_owner(sql::Session& session, const Bucket& bucket) {
  Entry owner{.id = random_uuid(),
              .state = EntryState::loose,
              .name = {bucket.name, {"files"}, "loose"},
              .lineage = bucket.id,
              .created_ms = bucket.created_ms};
  invariant(store_entry(session, owner));
  return owner.id;
}

void drop_loose_owner(sql::Session& session, const Bucket& bucket) {
  Entry owner = loose_owner(session, bucket.name).value();
  if (const auto key = session.one("SELECT name FROM loose_files WHERE owner = ?1 AND name NOT LIKE '%/' LIMIT 1",
                                   {owner.id}, &sql::Row::text)) {
    fail(ErrorKind::not_empty, "Bucket {} is not empty: delete its files first, such as {}", bucket.name, *key);
  }
  session.execute("DELETE FROM loose_files WHERE owner = ?1", {owner.id});
  owner.state = EntryState::condemned;
  invariant(store_entry(session, owner));
}

void reopen_warehouse(sql::Session& session, const Entry& owner) {
  session.execute("UPDATE buckets SET kind = 'warehouse' WHERE name = ?1", {owner.name.bucket});
  for (const std::string& path :
       session.all("SELECT path FROM objects WHERE owner = ?1 ORDER BY path", {owner.id}, &sql::Row::text)) {
    if (path.size() > stamp_bytes) replace_loose_file(session, owner, path, "", [](const LooseFile*) {});
  }
}

std::vector<LooseFile> loose_files_from(Catalog& catalog, const Entry& owner, std::string_view first,
                                        std::int64_t count) {
  return catalog.store.read([&](sql::Session& session) { return select_loose(session, owner, first, count); });
}

std::optional<LooseFile> find_loose_file(Catalog& catalog, const Entry& owner, std::string_view key) {
  return catalog.store.read([&](sql::Session& session) { return loose_file_at(session, owner, key); });
}

std::optional<LooseFile> find_loose_file_in(Catalog& catalog, const Entry& table, std::string_view path) {
  return find_loose_owner(catalog, table.name.bucket).and_then([&](const Entry& owner) {
    return find_loose_file(catalog, owner, fmt::format("{}/{}", table.prefix, path));
  });
}

bool has_loose_files_of_others(Catalog& catalog, const Entry& table, std::string_view user_id) {
  bool found = false;
  each_loose_file_in(catalog, table,
                     [&](const LooseFile& file) { found |= file.sent_by != user_id && file.object.content.size > 0; });
  return found;
}

Object put_loose_file(Catalog& catalog, const ObjectAddress& address, std::string_view user_id,
                      storage::StagedContent staged, const StringMap& headers, const LooseCondition& condition,
                      const std::function<void(sql::Session&)>& also) {
  const ObjectAddress stored{address.owner, stamped(address.path)};
  try {
    return put_object(catalog, stored, std::move(staged), headers, {}, [&](sql::Session& session) {
      replace_loose_file(session, address.owner, stored.path, user_id, condition);
      if (also) also(session);
    });
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::state_unknown) throw;
    // Its claim is made old, so that whatever was stored is freed soon.
    catalog.store.write(
        [&](sql::Session& session) {
          session.execute("UPDATE objects SET uploaded_ms = 0 WHERE owner = ?1 AND path = ?2 AND state = 'claimed'",
                          {address.owner.id, stored.path});
        },
        storage::Durability::lazy);
    throw;
  }
}

void remove_loose_file(sql::Session& session, const LooseFile& file) {
  session.execute("DELETE FROM loose_files WHERE owner = ?1 AND name = ?2 AND path = ?3",
                  {file.owner_id, file.key, file.object.key.path});
  session.execute("UPDATE objects SET state = 'deleted', marked_ms = ?3 WHERE owner = ?1 AND path = ?2",
                  {file.owner_id, file.object.key.path, now_ms()});
}

void free_removed_loose_files(Catalog& catalog) {
  const std::vector<Entry> owners = catalog.store.read(
      [](sql::Session& session) { return select_entries(session, "state <> 'live' AND state = 'loose'", {}); });
  for (const Entry& owner : owners) {
    while (true) {
      // No key leads to these, and none ever will again.
      const std::vector<std::string> paths = catalog.store.read([&](sql::Session& session) {
        return session.all(
            "SELECT path FROM objects WHERE owner = ?1 AND state = 'deleted' AND marked_ms < ?2 UNION ALL SELECT path "
            "FROM objects WHERE owner = ?1 AND state = 'claimed' AND uploaded_ms < ?3 UNION ALL SELECT path "
            "FROM objects WHERE owner = ?1 AND state = 'condemned' LIMIT ?4",
            {owner.id, now_ms() - removed_file_kept_ms, now_ms() - day_ms, loose_rows_per_read}, &sql::Row::text);
      });
      if (paths.empty()) break;
      catalog.store.write([&](sql::Session& session) {
        for (const std::string& path : paths)
          session.execute("UPDATE objects SET state = 'condemned' WHERE owner = ?1 AND path = ?2", {owner.id, path});
      });
      remove_objects(catalog, owner, paths);
    }
  }
}

std::vector<LooseFile> copy_in_loose_files(Catalog& catalog, Entry& table, std::span<const std::string> paths) {
  std::vector<LooseFile> files;
  if (!table.is_in_warehouse() || paths.empty()) return files;
  const auto path_of = [&](const LooseFile& file) { return file.key.substr(table.prefix.size() + 1); };
  const std::unordered_set<std::string_view> needed(paths.begin(), paths.end());
  each_loose_file_in(catalog, table, [&](LooseFile& file) {
    if (needed.contains(path_of(file))) files.push_back(std::move(file));
  });
  if (!files.empty() && table.revision == 0) {
    catalog.store.write([&](sql::Session& session) {
      Entry staged = table;
      staged.state = EntryState::staged;
      invariant(store_entry(session, staged));
    });
    table.revision = 1;
  }
  for_each_parallel(files.size(), copying_threads, [&](std::size_t i) {
    const Object& object = files[i].object;
    put_object(catalog, {table, path_of(files[i])}, {catalog.objects.stage_copy(object.key), object.content},
               object.headers);
  });
  return files;
}

}  // namespace nilas::catalog
