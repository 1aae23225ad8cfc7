#include "catalog/uploads.h"

#include <algorithm>
#include <set>

#include "base/encoding.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/log.h"
#include "catalog/warehouse/keys.h"

namespace nilas::catalog {
namespace {

constexpr const char* parts_folder = ".uploads";

storage::ObjectKey part_key(std::string file) {
  return {parts_folder, std::move(file)};
}

NamedLock hold_upload(Catalog& catalog, std::string_view id) {
  return {catalog, "upload " + std::string(id)};
}

std::vector<std::string> delete_upload_rows(sql::Session& session, std::string_view id) {
  session.execute("DELETE FROM uploads WHERE id = ?1", {id});
  return session.all("DELETE FROM parts WHERE upload = ?1 RETURNING file", {id}, &sql::Row::text);
}

/// Their rows are gone, so a failure here must not fail the request.
void remove_part_files(Catalog& catalog, std::span<const std::string> files) {
  try {
    for (const std::string& file : files) catalog.objects.remove(part_key(file));
  } catch (const Error& error) {
    log::at(log::Level::warning, "{}; it goes later", error.what());
  }
}

const Part& match(const std::vector<Part>& parts, const ListedPart& listed) {
  const auto part = std::ranges::lower_bound(parts, listed.number, {}, &Part::number);
  if (part == parts.end() || part->number != listed.number || part->content.etag != listed.etag) {
    fail(ErrorKind::bad_part, "No part {} with the ETag {} has been uploaded", listed.number, listed.etag);
  }
  for (const auto& [name, value] : listed.checksums) {
    const auto stored = part->checksums.find(name);
    if (stored == part->checksums.end() || stored->second != value) {
      fail(ErrorKind::bad_part, "Part {} was not uploaded with that {}", listed.number, name);
    }
  }
  return *part;
}

void read_part(Catalog& catalog, const Part& part, const std::function<void(std::string_view)>& take) {
  storage::ContentReader reader(catalog.objects, part_key(part.file), part.content, {0, part.content.size});
  for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) {
    if (take) take(piece);
  }
}

}  // namespace

Upload create_upload(Catalog& catalog, const ObjectAddress& address, const StringMap& headers) {
  Upload upload{random_uuid(), address, headers};
  catalog.store.write([&](sql::Session& session) {
    session.execute("INSERT INTO uploads VALUES (?1, ?2, ?3, ?4, ?5)",
                    {upload.id, address.owner.id, address.path, now_ms(), headers_text(headers)});
  });
  return upload;
}

std::optional<Upload> find_upload(Catalog& catalog, const ObjectAddress& address, std::string_view id) {
  return catalog.store.read([&](sql::Session& session) {
    return session.one("SELECT headers FROM uploads WHERE id = ?1 AND owner = ?2 AND path = ?3",
                       {id, address.owner.id, address.path},
                       [&](sql::Row& row) { return Upload{std::string(id), address, parse_headers(row.text())}; });
  });
}

void fail_no_such_upload() {
  fail(ErrorKind::no_such_upload, "There is no such upload of this key: it may have been completed or aborted");
}

void with_parts(Catalog& catalog, std::string_view id, const std::function<void()>& use) {
  const NamedLock held = hold_upload(catalog, id);
  const auto parts = [&] { return catalog.store.is_shared() ? list_parts(catalog, id) : std::vector<Part>(); };
  while (true) {
    const std::vector<Part> before = parts();
    try {
      use();
      return;
    } catch (const Error&) {
      if (std::ranges::equal(before, parts(), {}, &Part::file, &Part::file)) throw;
    }
  }
}

storage::ObjectKey new_part_key() {
  return part_key(random_uuid() + ".part");
}

void put_part(Catalog& catalog, const Upload& upload, std::int64_t number, storage::StagedContent staged,
              const StringMap& checksums, const storage::ObjectKey& key) {
  const std::string& file = key.path;
  staged.object->publish(key);
  const storage::Content& content = staged.content;
  std::vector<std::string> unused;
  bool open = false;
  const NamedLock held = hold_upload(catalog, upload.id);
  catalog.store.write([&](sql::Session& session) {
    unused = {file};
    open = session.exists("SELECT 1 FROM uploads WHERE id = ?1", {upload.id});
    if (!open) return;
    unused = session.all("DELETE FROM parts WHERE upload = ?1 AND number = ?2 RETURNING file", {upload.id, number},
                         &sql::Row::text);
    session.execute("INSERT INTO parts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
                    {upload.id, number, file, now_ms(), headers_text(checksums), content.size, content.etag,
                     sql::Blob{content.crc64}, sql::Blob{content.block_crcs}});
  });
  remove_part_files(catalog, unused);
  if (!open) fail_no_such_upload();
}

std::vector<Part> list_parts(Catalog& catalog, std::string_view upload_id) {
  return catalog.store.read([&](sql::Session& session) {
    return session.all(
        "SELECT number, file, created_ms, checksums, size, etag, crc64, block_crcs FROM parts WHERE upload = ?1 ORDER "
        "BY number",
        {upload_id}, [](sql::Row& row) {
          return Part{row.integer(), row.text(), row.integer(), parse_headers(row.text()), read_content_columns(row)};
        });
  });
}

std::string multipart_etag(std::span<const ListedPart> listed) {
  Hasher hasher(Algorithm::md5);
  for (const ListedPart& part : listed) hasher.update(from_hex(part.etag).value_or(part.etag));
  return to_hex(hasher.finish()) + '-' + std::to_string(listed.size());
}

std::vector<Part> choose_parts(Catalog& catalog, const Upload& upload, std::span<const ListedPart> listed) {
  if (listed.empty()) refuse("An upload needs at least one part");
  if (std::ranges::adjacent_find(listed, std::greater_equal{}, &ListedPart::number) != listed.end()) {
    fail(ErrorKind::bad_part_order, "The parts must be listed once each, in ascending order");
  }
  const std::vector<Part> stored = list_parts(catalog, upload.id);
  std::vector<Part> chosen;
  std::int64_t size = 0;
  for (const ListedPart& each : listed) {
    const Part& part = chosen.emplace_back(match(stored, each));
    if (&each != &listed.back() && part.content.size < limits::min_part_bytes) {
      fail(ErrorKind::part_too_small, "Part {} has {} bytes; each part but the last needs {} at least", part.number,
           part.content.size, limits::min_part_bytes);
    }
    size += part.content.size;
  }
  if (size > limits::object_bytes)
    fail(ErrorKind::too_large, "An object can have {} bytes at most", limits::object_bytes);
  return chosen;
}

storage::StagedContent join_parts(Catalog& catalog, const Upload& upload, std::span<const Part> parts, std::string etag,
                                  const std::function<void(std::string_view)>& observe) {
  std::vector<storage::SizedKey> keys;
  std::vector<storage::Content> contents;
  for (const Part& part : parts) {
    keys.push_back({part_key(part.file), part.content.size});
    contents.push_back(part.content);
  }
  if (std::optional<storage::Content> whole = observe ? std::nullopt : storage::join_contents(contents, etag)) {
    if (std::unique_ptr<storage::StagedObject> object = catalog.objects.stage_join(keys))
      return {std::move(object), std::move(*whole)};
  }
  // PyArrow sends every file, however small, as an upload. One part is verified, and need not be written again.
  if (parts.size() == 1) {
    read_part(catalog, parts[0], observe);
    storage::StagedContent staged{catalog.objects.stage_copy(part_key(parts[0].file)), parts[0].content};
    staged.content.etag = std::move(etag);
    return staged;
  }
  storage::ContentWriter writer(catalog.objects, upload.address.target());
  for (const Part& part : parts) {
    read_part(catalog, part, [&](std::string_view piece) {
      if (observe) observe(piece);
      writer.append(piece);
    });
  }
  return std::move(writer).finish(std::move(etag));
}

Object complete_upload(Catalog& catalog, const access::Origin& origin, const Upload& upload,
                       storage::StagedContent joined_parts, const WriteCondition& condition) {
  std::vector<std::string> files;
  Object object = write_key(catalog, origin, upload.address, std::move(joined_parts), upload.headers, condition,
                            [&](sql::Session& session) { files = delete_upload_rows(session, upload.id); });
  remove_part_files(catalog, files);
  return object;
}

void abort_upload(Catalog& catalog, std::string_view upload_id) {
  const NamedLock held = hold_upload(catalog, upload_id);
  std::vector<std::string> files;
  catalog.store.write([&](sql::Session& session) { files = delete_upload_rows(session, upload_id); });
  remove_part_files(catalog, files);
}

void abort_stale_uploads(Catalog& catalog, std::int64_t begun_before_ms) {
  const std::vector<std::string> ids = catalog.store.read([&](sql::Session& session) {
    return session.all(
        "SELECT id FROM uploads u WHERE created_ms < ?1 OR NOT EXISTS (SELECT 1 FROM entries e WHERE e.id = u.owner)",
        {begun_before_ms}, &sql::Row::text);
  });
  for (const std::string& id : ids) abort_upload(catalog, id);
}

void discard_stray_parts(Catalog& catalog, std::int64_t before_ms) {
  std::vector<std::string> strays;
  catalog.objects.walk(parts_folder, [&](storage::ListedObject file) {
    if (file.stored_ms < before_ms) strays.push_back(std::move(file.path));
  });
  if (strays.empty()) return;
  const std::vector<std::string> known = catalog.store.read(
      [](sql::Session& session) { return session.all("SELECT file FROM parts", {}, &sql::Row::text); });
  const std::set<std::string_view> kept(known.begin(), known.end());
  std::erase_if(strays, [&](const std::string& file) { return kept.contains(file); });
  remove_part_files(catalog, strays);
}

}  // namespace nilas::catalog
