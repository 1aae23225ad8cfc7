#include "catalog/warehouse/keys.h"

#include "base/encoding.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/visibility.h"
#include "catalog/warehouse/paths.h"
#include "catalog/warehouse/versions.h"
#include "storage/leases.h"

namespace nilas::catalog {
namespace {

using access::Privilege;

constexpr std::int64_t purge_ms = hour_ms;
constexpr std::int64_t hint_deletion_ms = minute_ms;

std::string hint_lease(const Entry& table, std::string_view client) {
  return "hint " + table.id + ' ' + std::string(client);
}

ShownObject made_up(std::string bytes, std::int64_t created_ms) {
  storage::ContentHasher hasher;
  hasher.append(bytes);
  return {{created_ms, {}, std::move(hasher).finish(to_hex(digest(Algorithm::md5, bytes)))}, std::move(bytes)};
}

access::Resource container_at(Catalog& catalog, const ObjectAddress& address) {
  return container_of(catalog, get_bucket(catalog, address.owner.name.bucket), address.path);
}

std::optional<Namespace> namespace_at(Catalog& catalog, const ObjectAddress& address) {
  return levels_at(address.path).and_then([&](const Levels& levels) {
    return catalog.store.read(
        [&](sql::Session& session) { return find_namespace(session, address.owner.name.bucket, levels); });
  });
}

std::optional<ShownObject> find_for_purge(Catalog& catalog, const access::Caller& caller,
                                          const ObjectAddress& address) {
  if (!address.path.ends_with(".avro")) return std::nullopt;
  for (const Entry& table : find_dropped_owners(catalog, address.owner.name.bucket, address.path)) {
    const auto is_open = [&](sql::Session& session) { return storage::lease_holder(session, "purge " + table.id); };
    const std::string path = address.path.substr(table.prefix.size() + 1);
    if (!path.starts_with("metadata/") || !caller.allows(Privilege::select, table.resource()) ||
        !catalog.store.read(is_open))
      continue;
    if (std::optional<Object> object = find_object(catalog, table, path)) return ShownObject{std::move(*object)};
  }
  return std::nullopt;
}

std::optional<ShownObject> find_outside_tables(Catalog& catalog, const access::Caller& caller,
                                               const ObjectAddress& address) {
  if (std::optional<LooseFile> file = find_loose_file(catalog, address.owner, address.path)) {
    const access::Resource container = container_at(catalog, address);
    if (!may_use(caller, Privilege::select, container, &*file)) caller.require({Privilege::select}, container);
    return ShownObject{std::move(file->object)};
  }
  const std::optional<Namespace> space = namespace_at(catalog, address);
  if (space && Visibility(catalog, caller).shows(space->resource())) return folder_marker(space->created_ms);
  return find_for_purge(catalog, caller, address);
}

/// The namespace that a marker at this key stands for. Deeper markers do not count: Hadoop's S3 client leaves one in
/// every folder that it empties.
std::optional<Levels> levels_to_create(const ObjectAddress& address) {
  std::optional<Levels> levels = levels_at(address.path);
  return levels && levels->size() == 1 ? levels : std::nullopt;
}

void require_may_replace(const access::Caller& caller, const access::Resource& container, const LooseFile* file) {
  if (may_use(caller, Privilege::update, container, file != nullptr && file->key.ends_with('/') ? nullptr : file))
    return;
  caller.require({file == nullptr ? Privilege::create_table : Privilege::update}, container);
}

Object write_outside_tables(Catalog& catalog, const access::Origin& origin, const ObjectAddress& address,
                            storage::StagedContent staged, const StringMap& headers, const WriteCondition& condition,
                            const std::function<void(sql::Session&)>& also) {
  const access::Resource container = container_at(catalog, address);
  const auto check = [&](const LooseFile* before) {
    require_may_replace(*origin.caller, container, before);
    if (condition) condition(before != nullptr ? &before->object : nullptr);
  };
  return put_loose_file(catalog, address, origin.caller->user_id, std::move(staged), headers, check, also);
}

/// Whether the write is answered without being stored.
bool stands_for_itself(Catalog& catalog, const access::Origin& origin, const ObjectAddress& address,
                       std::int64_t size) {
  const bool is_marker = size == 0 && (address.path.empty() || address.path.ends_with('/'));
  if (address.owner.state != EntryState::loose)
    return is_marker || (address.owner.is_in_warehouse() && address.path == version_hint_path);
  if (!is_marker) return false;
  if (namespace_at(catalog, address)) return true;
  const std::optional<Levels> levels = levels_to_create(address);
  if (!levels) return false;
  const Bucket bucket = get_bucket(catalog, address.owner.name.bucket);
  origin.caller->require({Privilege::create_namespace}, bucket.resource());
  try {
    create_namespace(catalog, origin, bucket, *levels, {});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::already_exists) throw;
  }
  return true;
}

}  // namespace

ShownObject folder_marker(std::int64_t created_ms) {
  return made_up("", created_ms);
}

std::optional<ShownObject> version_hint(const Entry& table) {
  return stored_version(table.metadata_path).transform([&](std::int64_t version) {
    return made_up(std::to_string(version), table.updated_ms);
  });
}

void note_hint_deleted(Catalog& catalog, const Entry& table, std::string_view client) {
  catalog.store.write(
      [&](sql::Session& session) { storage::put_lease(session, hint_lease(table, client), "", hint_deletion_ms); },
      storage::Durability::lazy);
}

bool take_hint_deletion(Catalog& catalog, const Entry& table, std::string_view client) {
  const std::string lease = hint_lease(table, client);
  if (!catalog.store.read([&](sql::Session& session) { return storage::lease_holder(session, lease); })) return false;
  catalog.store.write([&](sql::Session& session) { storage::put_lease(session, lease, "", 0); },
                      storage::Durability::lazy);
  return true;
}

std::optional<ShownObject> find_shown(Catalog& catalog, const access::Caller& caller, const ObjectAddress& address) {
  const auto& [owner, path] = address;
  if (owner.state == EntryState::loose) return find_outside_tables(catalog, caller, address);
  if (owner.is_in_warehouse() && path == version_hint_path) return version_hint(owner);
  std::optional<Object> object = find_object(catalog, owner, path);
  if (owner.is_in_warehouse()) {
    if (object && object->deleted) object.reset();
    if (!object)
      object =
          find_loose_file_in(catalog, owner, path).transform([](LooseFile&& file) { return std::move(file.object); });
  }
  return std::move(object).transform([](Object&& found) { return ShownObject{std::move(found)}; });
}

bool may_use(const access::Caller& caller, Privilege privilege, const access::Resource& container,
             const LooseFile* file) {
  const access::Privileges held = caller.held(container);
  const bool may_create = held.has(Privilege::create_table) || held.has(Privilege::create_view);
  return held.has(privilege) || (may_create && (file == nullptr || file->sent_by == caller.user_id));
}

void require_loose_write(Catalog& catalog, const access::Caller& caller, const ObjectAddress& address) {
  const access::Resource container = container_at(catalog, address);
  if (levels_at(address.path) && (caller.allows(Privilege::create_namespace, container) ||
                                  (namespace_at(catalog, address) && Visibility(catalog, caller).shows(container))))
    return;
  const std::optional<LooseFile> file = find_loose_file(catalog, address.owner, address.path);
  require_may_replace(caller, container, file ? &*file : nullptr);
}

Object write_key(Catalog& catalog, const access::Origin& origin, const ObjectAddress& address,
                 storage::StagedContent staged, const StringMap& headers, const WriteCondition& condition,
                 const std::function<void(sql::Session&)>& also) {
  const auto& [owner, path] = address;
  if (stands_for_itself(catalog, origin, address, staged.content.size)) {
    if (also) catalog.store.write(also);
    return {now_ms(), headers, std::move(staged.content)};
  }
  if (owner.state == EntryState::loose)
    return write_outside_tables(catalog, origin, address, std::move(staged), headers, condition, also);
  if (owner.is_in_warehouse()) {
    if (stored_version(path)) refuse("Names that start with metadata/vN- are the server's: use another than {}", path);
    const std::optional<LooseFile> loose = find_loose_file_in(catalog, owner, path);
    if (loose && !loose->object.content.same_bytes(staged.content)) fail_written_before(address);
  }
  return put_object(catalog, address, std::move(staged), headers, condition, also);
}

void allow_purge(sql::Session& session, const Entry& table) {
  storage::put_lease(session, "purge " + table.id, "", purge_ms);
}

}  // namespace nilas::catalog
