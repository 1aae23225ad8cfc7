#include "catalog/objects.h"

#include "base/error.h"
#include "catalog/changes.h"
#include "catalog/entry_rows.h"
#include "catalog/warehouse/loose_files.h"
#include "catalog/warehouse/versions.h"
#include "storage/leases.h"

namespace nilas::catalog {
namespace {

struct ObjectRow {
  std::string state;
  Object object;

  [[nodiscard]] bool readable() const { return state == "live" || state == "deleted"; }
};

std::optional<ObjectRow> find_row(sql::Session& session, const Entry& owner, std::string_view path) {
  return session.one(
      "SELECT state, created_ms, headers, size, etag, crc64, block_crcs FROM objects WHERE owner = ?1 AND path = ?2",
      {owner.id, path}, [&](sql::Row& row) {
        ObjectRow found{
            row.text(),
            {row.integer(), parse_headers(row.text()), read_content_columns(row), owner.key(std::string(path))}};
        found.object.deleted = found.state == "deleted";
        return found;
      });
}

std::optional<ObjectRow> find_shown_row(sql::Session& session, const Entry& owner, std::string_view path) {
  const std::optional<std::int64_t> version = owner.is_in_warehouse() ? shown_version(path) : std::nullopt;
  if (!version || path != version_path(*version)) return find_row(session, owner, path);
  // A commit that lost its race may have left a file of the same number.
  const std::string start = stored_version_start(*version);
  return session
      .one("SELECT path FROM objects WHERE owner = ?1 AND path > ?2 AND path < ?3 AND role <> 'upload' LIMIT 1",
           {owner.id, start, start + '~'}, &sql::Row::text)
      .and_then([&](const std::string& stored) { return find_row(session, owner, stored); });
}

void insert_row(sql::Session& session, const Entry& owner, std::string_view path, const ObjectRow& row,
                ObjectRole role) {
  const storage::Content& content = row.object.content;
  session.execute("INSERT INTO objects VALUES (?1, ?2, ?3, ?10, ?4, NULL, ?4, ?5, ?6, ?7, ?8, ?9)",
                  {owner.id, path, row.state, row.object.created_ms, headers_text(row.object.headers), content.size,
                   content.etag, sql::Blob{content.crc64}, sql::Blob{content.block_crcs}, name_of(role)});
}

/// Gives whoever sent the file the whole time that a writer has to commit it.
void note_upload(sql::Session& session, const ObjectAddress& address, std::string_view state) {
  session.execute(
      "UPDATE objects SET state = ?3, role = 'upload', uploaded_ms = ?4, marked_ms = NULL WHERE owner = ?1 AND path = "
      "?2",
      {address.owner.id, address.path, state, now_ms()});
}

[[noreturn]] void owner_is_gone(const Entry& owner) {
  fail(ErrorKind::forbidden, "{} was dropped while the file was being written", owner.name.spelled());
}

std::string retired_name(const Entry& owner, std::string_view path) {
  return "freed " + sha256_hex(owner.id + std::string(path));
}

/// The bytes count too, since a key that was freed long ago may have others by now.
std::string sent_name(const Entry& owner, std::string_view path, const storage::Content& content) {
  return owner.id + std::to_string(content.size) + ' ' + content.crc64 + content.block_crcs + std::string(path);
}

/// Binds the key to these bytes, unless it is bound already, and returns its row.
ObjectRow claim(const Catalog& catalog, sql::Session& session, const ObjectAddress& address, const Object& object,
                const WriteCondition& condition) {
  if (!session.exists("SELECT 1 FROM entries WHERE id = ?1 AND state IN ('live', 'staged', 'loose')",
                      {address.owner.id})) {
    owner_is_gone(address.owner);
  }
  std::optional<ObjectRow> row = find_row(session, address.owner, address.path);
  if (condition) condition(row && row->readable() ? &row->object : nullptr);
  if (!row) {
    if (catalog.removals_may_be_late && storage::lease_holder(session, retired_name(address.owner, address.path)))
      fail_written_before(address);
    row = {"claimed", object};
    insert_row(session, address.owner, address.path, *row, ObjectRole::upload);
  } else if (row->state == "condemned" || !row->object.content.same_bytes(object.content)) {
    fail_written_before(address);
  } else if (!row->readable()) {
    note_upload(session, address, "claimed");
  }
  return std::move(*row);
}

}  // namespace

std::string_view name_of(ObjectRole role) {
  if (role == ObjectRole::upload) return "upload";
  return role == ObjectRole::named ? "named" : "metadata";
}

void fail_written_before(const ObjectAddress& address) {
  fail(ErrorKind::already_exists,
       "The key {}/{} has been written before. A table's files are write-once: use a new name.", address.owner.prefix,
       address.path);
}

std::optional<ObjectAddress> locate_object(Catalog& catalog, std::string_view bucket, std::string_view key) {
  std::optional<Entry> owner = find_owner(catalog, bucket, key);
  if (!owner) return std::nullopt;
  std::string path(key.substr(std::min(key.size(), owner->prefix.size() + 1)));
  return ObjectAddress{std::move(*owner), std::move(path)};
}

void require_file_access(const access::Caller& caller, access::Privilege privilege, const Entry& owner) {
  if (owner.state == EntryState::staged) {
    caller.require({access::Privilege::create_table}, {owner.resource().lineage, owner.namespace_resource().name});
    if (caller.user_id != owner.created_by && !caller.rights->admin) {
      fail(ErrorKind::forbidden, "This location belongs to a table that another user is still creating");
    }
    return;
  }
  caller.require({privilege}, owner.resource());
  if (privilege == access::Privilege::update && (owner.state != EntryState::live)) {
    fail(ErrorKind::forbidden, "{} is unregistered, so its files can only be read", owner.name.spelled());
  }
}

std::optional<Object> find_object(Catalog& catalog, const Entry& owner, std::string_view path) {
  std::optional<ObjectRow> row =
      catalog.store.read([&](sql::Session& session) { return find_shown_row(session, owner, path); });
  return row && row->readable() ? std::optional(std::move(row->object)) : std::nullopt;
}

bool has_objects_under(Catalog& catalog, const ObjectAddress& prefix) {
  const std::optional<std::string> first = catalog.store.read([&](sql::Session& session) {
    return session.one(
        "SELECT path FROM objects WHERE owner = ?1 AND path >= ?2 AND state IN ('live', 'deleted') ORDER BY path LIMIT "
        "1",
        {prefix.owner.id, prefix.path}, &sql::Row::text);
  });
  return first && first->starts_with(prefix.path);
}

std::string read_own_file(Catalog& catalog, const Entry& owner, std::string_view uri, std::size_t limit_bytes) {
  const std::optional<std::string_view> path = owner.path_of(uri);
  if (!path) refuse("The file {} lies outside the {}'s location, {}", uri, name_of(owner.kind), owner.location());
  std::optional<Object> object = find_object(catalog, owner, *path);
  if (!object && owner.is_in_warehouse())
    object =
        find_loose_file_in(catalog, owner, *path).transform([](LooseFile&& file) { return std::move(file.object); });
  if (!object) refuse("The file {} does not exist", uri);
  if (std::cmp_greater(object->content.size, limit_bytes))
    refuse("The file {} is over the limit of {} bytes", uri, limit_bytes);
  if (const auto sent = catalog.sent_manifests.find(sent_name(owner, *path, object->content))) return *sent;
  return storage::read_content(catalog.objects, object->key, object->content);
}

Object put_object(Catalog& catalog, const ObjectAddress& address, storage::StagedContent staged,
                  const StringMap& headers, const WriteCondition& condition,
                  const std::function<void(sql::Session&)>& also) {
  const Object object{now_ms(), headers, std::move(staged.content), address.key()};
  ObjectRow row;
  catalog.store.write([&](sql::Session& session) { row = claim(catalog, session, address, object, condition); },
                      storage::Durability::lazy);
  if (!row.readable()) {
    staged.object->publish(address.key());
    if (const std::optional<std::string_view> bytes = staged.object->held_bytes();
        bytes && address.path.ends_with(".avro")) {
      catalog.sent_manifests.put(sent_name(address.owner, address.path, object.content),
                                 std::make_shared<std::string>(*bytes), bytes->size() + limits::kib);
    }
  }

  bool stored = false;
  catalog.store.write([&](sql::Session& session) {
    const std::optional<ObjectRow> now = find_row(session, address.owner, address.path);
    if (row.readable() && !(now && now->readable() && now->object.content.same_bytes(object.content))) {
      fail(ErrorKind::overloaded, "The key {}/{} was freed while it was being written again; try again",
           address.owner.prefix, address.path);
    }
    stored = now && now->state != "condemned";
    if (!stored) return;
    // Of two that write the same bytes only if the key is absent, one wins.
    if (condition && !row.readable() && now->readable()) condition(&now->object);
    note_upload(session, address, "live");
    note_change(session, address.owner.id);
    if (also) also(session);
  });
  if (!stored) {
    catalog.objects.remove(address.key());
    owner_is_gone(address.owner);
  }
  return std::move(row.object);
}

void delete_objects(Catalog& catalog, std::span<const ObjectAddress> addresses) {
  catalog.store.write([&](sql::Session& session) {
    for (const ObjectAddress& address : addresses) delete_object(session, address.owner, address.path);
  });
}

void delete_object(sql::Session& session, const Entry& owner, std::string_view stored_path) {
  session.execute("UPDATE objects SET state = 'deleted' WHERE owner = ?1 AND path = ?2 AND state = 'live'",
                  {owner.id, stored_path});
  note_change(session, owner.id);
}

void insert_object(sql::Session& session, const Entry& owner, std::string_view path, const storage::Content& content,
                   ObjectRole role) {
  insert_row(session, owner, path, {"live", {now_ms(), {}, content}}, role);
}

bool is_named(sql::Session& session, const Entry& owner, std::string_view path) {
  return session.exists("SELECT 1 FROM objects WHERE owner = ?1 AND path = ?2 AND role = 'named'", {owner.id, path});
}

std::optional<std::string> retain_objects(sql::Session& session, const Entry& owner,
                                          std::span<const std::string> paths) {
  const auto without_row = [&](std::string_view statement, const auto& some) {
    std::vector<std::string_view> found;
    for (const std::string_view path : some) {
      session.execute(statement, {owner.id, path}, [&found, path](std::int64_t rows) {
        if (rows == 0) found.push_back(path);
      });
    }
    if (!some.empty()) session.settle();
    return found;
  };
  // A merged manifest names many files that are retained already, and their rows need not be written again.
  const std::vector<std::string_view> others = without_row(
      "SELECT 1 FROM objects WHERE owner = ?1 AND path = ?2 AND state = 'live' AND role = 'named' AND marked_ms IS "
      "NULL",
      paths);
  const std::vector<std::string_view> missing = without_row(
      "UPDATE objects SET state = 'live', role = 'named', marked_ms = NULL WHERE owner = ?1 AND path = ?2 AND state IN "
      "('live', 'deleted')",
      others);
  return missing.empty() ? std::nullopt : std::optional<std::string>(missing.front());
}

void retire_key(sql::Session& session, const Entry& owner, std::string_view path) {
  storage::put_lease(session, retired_name(owner, path), "", 7 * day_ms);
}

void discard_claims(Catalog& catalog) {
  const std::vector<storage::ObjectKey> keys = catalog.store.read([](sql::Session& session) {
    return session.all(
        "SELECT e.bucket || '/' || e.id, o.path FROM objects o JOIN entries e ON e.id = o.owner WHERE o.state = "
        "'claimed'",
        {}, [](sql::Row& row) { return storage::ObjectKey{row.text(), row.text()}; });
  });
  if (keys.empty()) return;
  for (const storage::ObjectKey& key : keys) catalog.objects.remove(key);
  catalog.store.write([](sql::Session& session) { session.execute("DELETE FROM objects WHERE state = 'claimed'"); });
}

std::string headers_text(const StringMap& headers) {
  return headers.empty() ? "" : to_text(to_json(headers));
}

StringMap parse_headers(std::string_view text) {
  return text.empty() ? StringMap{} : json_as<StringMap>(parse_json(text, "Stored headers"), "Stored headers");
}

storage::Content read_content_columns(sql::Row& row) {
  return {row.integer(), row.text(), row.text(), row.text()};
}

}  // namespace nilas::catalog
