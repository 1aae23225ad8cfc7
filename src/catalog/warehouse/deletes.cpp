#include "catalog/warehouse/deletes.h"

#include <algorithm>

#include "base/error.h"
#include "catalog/added_files.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"
#include "catalog/warehouse/keys.h"
#include "catalog/warehouse/listing.h"
#include "catalog/warehouse/paths.h"
#include "catalog/warehouse/versions.h"

namespace nilas::catalog {
namespace {

/// Two paths with one hash only keep a file that could have gone.
std::shared_ptr<const std::vector<std::size_t>> needed_files(Catalog& catalog, const Loaded& loaded) {
  const auto& [entry, metadata] = loaded;
  if (auto known = catalog.needed_files.find(entry.metadata_path)) return known;
  std::vector<std::string> paths;
  if (entry.kind == EntryKind::table) paths = added_files(catalog, entry, nullptr, metadata->table());
  paths.push_back(entry.metadata_path);
  auto hashes = std::make_shared<std::vector<std::size_t>>();
  for (const std::string& path : paths) hashes->push_back(std::hash<std::string>{}(path));
  std::ranges::sort(*hashes);
  catalog.needed_files.put(entry.metadata_path, hashes, (hashes->size() * sizeof(std::size_t)) + limits::kib);
  return hashes;
}

bool is_needed(Catalog& catalog, const Entry& table, const std::string& stored_path) {
  const auto is_unnamed = [&](sql::Session& session) {
    return session.exists("SELECT 1 FROM objects WHERE owner = ?1 AND path = ?2 AND role = 'upload'",
                          {table.id, stored_path});
  };
  if (table.metadata_path.empty() || catalog.store.read(is_unnamed)) return false;
  const Loaded loaded = load(catalog, table);
  if (const std::optional<std::int64_t> version = stored_version(stored_path))
    return version >= oldest_kept_version(loaded);
  return std::ranges::binary_search(*needed_files(catalog, loaded), std::hash<std::string>{}(stored_path));
}

}  // namespace

void WarehouseDeletes::add(const ObjectAddress& address) {
  const auto& [owner, path] = address;
  if (owner.state == EntryState::loose) {
    add_loose(address);
    return;
  }
  InTable& deletes = tables_.try_emplace(owner.id, owner).first->second;
  const bool has_version = deletes.has_version || shown_version(path);
  const bool has_hint = deletes.has_hint || path == version_hint_path;
  // Whoever removes the whole folder has listed it first, and maintenance may have committed since.
  if (stored_version(owner.metadata_path) &&
      (path == owner.shown_path(owner.metadata_path) || (has_version && has_hint))) {
    caller_.require({access::Privilege::drop}, owner.resource());
    if (!caller_.scope.table_id.empty())
      fail(ErrorKind::forbidden, "This temporary credential is for a table's files, and cannot drop it");
    deletes.drops = true;
  }
  std::tie(deletes.has_version, deletes.has_hint) = std::tie(has_version, has_hint);
  deletes.paths.push_back(path);
  if (std::optional<LooseFile> file = find_loose_file_in(catalog_, owner, path)) loose_.push_back(std::move(*file));
}

void WarehouseDeletes::add_loose(const ObjectAddress& address) {
  std::optional<LooseFile> file = find_loose_file(catalog_, address.owner, address.path);
  if (!file) return;
  const access::Resource container =
      container_of(catalog_, get_bucket(catalog_, address.owner.name.bucket), address.path);
  const bool is_marker = address.path.ends_with('/') && file->object.content.size == 0;
  if (may_use(caller_, access::Privilege::update, container, is_marker ? nullptr : &*file)) {
    loose_.push_back(std::move(*file));
  } else if (!is_marker) {
    // Hadoop's S3 client deletes the marker of every folder around a file that it writes.
    caller_.require({access::Privilege::update}, container);
  }
}

void WarehouseDeletes::apply(const std::function<void(const Entry&)>& drop) {
  for (const auto& [id, deletes] : tables_) deletes.drops ? drop(deletes.table) : remove_files(deletes);
  if (loose_.empty()) return;
  catalog_.store.write([&](sql::Session& session) {
    for (const LooseFile& file : loose_) remove_loose_file(session, file);
  });
}

void WarehouseDeletes::remove_files(const InTable& deletes) {
  const Entry& table = deletes.table;
  std::vector<std::string> unneeded;
  for (const std::string& path : deletes.paths) {
    std::optional<Object> object = find_object(catalog_, table, path);
    if (object && !object->deleted && !is_needed(catalog_, table, object->key.path))
      unneeded.push_back(std::move(object->key.path));
  }
  if (unneeded.empty()) return;
  catalog_.store.write([&](sql::Session& session) {
    // A commit that came meanwhile may need any file that a commit has named.
    const bool moved_on = find_entry_by_id(session, table.id).value_or(Entry{}).metadata_path != table.metadata_path;
    for (const std::string& path : unneeded) {
      if (!moved_on || !is_named(session, table, path)) delete_object(session, table, path);
    }
  });
}

std::optional<Namespace> empty_namespace_at(Catalog& catalog, const ObjectAddress& address) {
  const std::optional<Levels> levels =
      address.owner.state == EntryState::loose ? levels_at(address.path) : std::nullopt;
  if (!levels) return std::nullopt;
  const KeyPage page = list_keys(catalog, access::Caller::server(), address.owner,
                                 {.prefix = address.path, .after = address.path, .limit = 1});
  if (!page.items.empty()) return std::nullopt;
  return catalog.store.read(
      [&](sql::Session& session) { return find_namespace(session, address.owner.name.bucket, *levels); });
}

}  // namespace nilas::catalog
