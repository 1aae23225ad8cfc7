#include "recovery/inventory.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/ids.h"
#include "catalog/added_files.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"

namespace nilas::recovery {
namespace {

constexpr std::int64_t rows_per_read = 200;

}  // namespace

void each_entry(catalog::Catalog& catalog, std::string first, const std::function<bool(const catalog::Entry&)>& visit) {
  while (true) {
    const std::vector<catalog::Entry> entries = catalog.store.read([&](sql::Session& session) {
      return catalog::select_entries(session, "id >= ?1 AND state <> 'condemned' ORDER BY id LIMIT ?2",
                                     {first, rows_per_read});
    });
    if (!std::ranges::all_of(entries, visit) || std::ssize(entries) < rows_per_read) return;
    first = entries.back().id + '\0';
  }
}

bool each_file(catalog::Catalog& catalog, const catalog::Entry& entry, std::string first, const VisitFile& visit) {
  using Row = std::pair<std::string, storage::Content>;
  while (true) {
    const std::vector<Row> rows = catalog.store.read([&](sql::Session& session) {
      return session.all(
          "SELECT path, size, etag, crc64, block_crcs FROM objects WHERE owner = ?1 AND path >= ?2 "
          "AND state IN ('live', 'deleted') ORDER BY path LIMIT ?3",
          {entry.id, first, rows_per_read},
          [](sql::Row& row) { return Row{row.text(), catalog::read_content_columns(row)}; });
    });
    if (!std::ranges::all_of(rows, [&](const Row& row) { return visit(row.first, row.second); })) return false;
    if (std::ssize(rows) < rows_per_read) return true;
    first = rows.back().first + '\0';
  }
}

void each_stored_folder(storage::ObjectStore& objects,
                        const std::function<void(const std::string& bucket, const std::string& id)>& visit) {
  for (const std::string& bucket : objects.list(".")) {
    // No bucket's name has either.
    if (bucket.find_first_of(".+") != std::string::npos) continue;
    std::set<std::string> ids;
    for (const std::string& name : objects.list(bucket)) ids.insert(name.substr(0, name.rfind(".json")));
    for (const std::string& id : ids) {
      if (is_uuid(id)) visit(bucket, id);
    }
  }
}

std::int64_t total_bytes(catalog::Catalog& catalog) {
  return catalog.store.read([](sql::Session& session) {
    return session
        .one("SELECT CAST(SUM(size) AS BIGINT) FROM objects WHERE state IN ('live', 'deleted')", {}, &sql::Row::integer)
        .value_or(0);
  });
}

std::optional<std::string> read_verified(storage::ObjectStore& objects, const storage::ObjectKey& key,
                                         const storage::Content& content,
                                         const std::function<void(std::string_view)>& take) {
  std::optional<storage::ContentReader> reader;
  while (true) {
    std::string_view piece;
    try {
      if (!reader) reader.emplace(objects, key, content, storage::ByteRange{0, content.size});
      piece = reader->next();
      if (piece.empty()) reader->check_nothing_follows();
    } catch (const Error& error) {
      // A service that does not answer says nothing of the file.
      if (error.kind() == ErrorKind::overloaded) throw;
      return error.what();
    }
    if (piece.empty()) return std::nullopt;
    if (take) take(piece);
  }
}

std::optional<std::string> copy_verified(storage::ObjectStore& from, storage::ObjectStore& to,
                                         const storage::ObjectKey& key, const storage::Content& content) {
  const std::unique_ptr<storage::StagedObject> staged = to.stage();
  staged->aim_at(key);
  std::optional<std::string> problem =
      read_verified(from, key, content, [&](std::string_view piece) { staged->append(piece); });
  if (!problem) staged->publish(key);
  return problem;
}

bool still_has(catalog::Catalog& catalog, const catalog::Entry& entry, const std::string& path,
               const storage::Content& content) {
  const std::optional<catalog::Object> object = catalog::find_object(catalog, entry, path);
  return object && object->content.same_bytes(content);
}

void check_references(catalog::Catalog& catalog, const catalog::Entry& entry) {
  if (entry.metadata_path.empty()) return;
  const catalog::MetadataPtr metadata =
      catalog::read_metadata(catalog, entry, entry.location() + '/' + entry.metadata_path);
  if (entry.kind == catalog::EntryKind::view) {
    static_cast<void>(metadata->view());
    return;
  }
  for (const std::string& path : catalog::added_files(catalog, entry, nullptr, metadata->table())) {
    if (!catalog::find_object(catalog, entry, path)) refuse("The file {}/{} does not exist", entry.location(), path);
  }
}

}  // namespace nilas::recovery
