#include "machine.h"

#include <filesystem>

#include <fmt/ranges.h>

#include "base/encoding.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"
#include "catalog/records.h"
#include "catalog/uploads.h"
#include "catalog/warehouse/keys.h"
#include "cli/local_files.h"
#include "maintenance/housekeeper.h"
#include "parquet_rows.h"
#include "recovery/backup.h"
#include "recovery/check.h"
#include "recovery/inventory.h"
#include "support/scratch_folder.h"

namespace nilas::crash {
namespace {

const cli::StoreSettings small_settings{
    .journal = {.object_bytes = 6 * limits::kib, .half_bytes = 40 * limits::kib, .has_thread = false}, .log_pages = 40};

std::string label_of(catalog::Catalog& catalog, const catalog::Entry& entry) {
  return catalog::load(catalog, entry).metadata->table().properties.at("label");
}

void observe_parts(catalog::Catalog& catalog, const catalog::Entry& entry, const std::string& prefix, State& state) {
  const auto uploads = catalog.store.read([&](sql::Session& session) {
    return session.all("SELECT id, path FROM uploads WHERE owner = ?1", {entry.id},
                       [](sql::Row& row) { return std::pair{row.text(), row.text()}; });
  });
  for (const auto& [id, path] : uploads) {
    std::string bytes;
    catalog::join_parts(catalog, {.id = id}, catalog::list_parts(catalog, id), "",
                        [&](std::string_view piece) { bytes += piece; });
    state[fmt::format("{}parts/{}", prefix, path)] = summary_of(bytes);
  }
}

void observe_table(catalog::Catalog& catalog, const catalog::Entry& entry, const std::string& place, State& state) {
  const TableClient client{catalog, entry};
  const catalog::MetadataPtr file = catalog::load(catalog, entry).metadata;
  const iceberg::TableMetadata& table = file->table();
  const std::string prefix = place + "table/" + label_of(catalog, entry) + '/';
  std::set<std::string> files;
  if (const iceberg::Snapshot* snapshot = table.current_snapshot()) files = client.files_of(*snapshot);
  std::multiset<std::int64_t> ids;
  for (const std::string& path : files) ids.insert_range(ids_in(client.read(client.uri_of(path))));
  state[prefix + "state"] = name_of(entry.state);
  state[prefix + "name"] = entry.name.name;
  state[prefix + "mark"] = table.properties.at("mark");
  state[prefix + "rows"] = fmt::format("{}", fmt::join(ids, " "));
  state[prefix + "files"] = std::to_string(files.size());
  state[prefix + "snapshots"] = std::to_string(table.snapshots.size());
  recovery::each_file(catalog, entry, "loose/", [&](const std::string& path, const storage::Content&) {
    if (path.starts_with("loose/")) state[prefix + path] = summary_of(client.read(client.uri_of(path)));
    return true;
  });
  observe_parts(catalog, entry, prefix, state);

  const std::optional<catalog::Entry> record = catalog::read_record(catalog.objects, entry.name.bucket, entry.id);
  if (!record || record->name != entry.name || record->state != entry.state ||
      record->metadata_path != entry.metadata_path) {
    refuse("The record of {} is behind its row", entry.name.spelled());
  }
}

void observe_outside_tables(catalog::Catalog& catalog, const catalog::Entry& owner, const std::string& place,
                            State& state) {
  const auto keys = catalog.store.read(
      [&](sql::Session& session) { return session.all("SELECT name FROM loose_files", {}, &sql::Row::text); });
  for (const std::string& key : keys) {
    const catalog::Object object = catalog::find_shown(catalog, access::Caller::server(), {owner, key}).value().object;
    state[fmt::format("{}outside/{}", place, key)] =
        summary_of(storage::read_content(catalog.objects, object.key, object.content));
  }
}

void observe_stores(const std::string& folder, cli::Stores& stores, const std::string& place, State& state) {
  catalog::Catalog& catalog = stores.catalog;
  maintenance::finish_leftovers(catalog);
  const recovery::CheckStep check = recovery::check_from(catalog, "", hour_ms);
  if (!check.damage.empty()) refuse("{}", check.damage.front().problem);
  recovery::each_entry(catalog, "", [&](const catalog::Entry& entry) {
    const auto observe = entry.state == catalog::EntryState::loose ? observe_outside_tables : observe_table;
    observe(catalog, entry, place, state);
    return true;
  });

  const access::KeyPair admin = cli::read_admin_key(storage::Folder(folder)).value_or({});
  const auto key = stores.directory.find_key(admin.id).key;
  if (!key || key->secret != admin.secret) refuse("The admin's key in {} does not work", folder);
}

void observe_folder(const std::string& folder, const std::string& place, State& state) {
  const storage::DataDirectory data(folder);
  cli::Stores stores(data, small_settings);
  observe_stores(folder, stores, place, state);
}

bool is_finished_restore(const std::string& folder) {
  return std::filesystem::exists(folder + "/catalog.db") && !std::filesystem::exists(folder + "/restoring");
}

}  // namespace

std::string summary_of(std::string_view bytes) {
  return fmt::format("{} bytes, {}", bytes.size(), to_hex(digest(Algorithm::crc32c, bytes)));
}

cli::Stores& Machine::server() {
  if (!data_) data_.emplace(data_folder());
  if (!stores_) stores_.emplace(*data_, small_settings);
  return *stores_;
}

void Machine::stop() {
  stores_.reset();
  data_.reset();
}

TableClient Machine::table(const std::string& label) {
  catalog::Catalog& catalog = server().catalog;
  std::optional<catalog::Entry> found;
  recovery::each_entry(catalog, "", [&](const catalog::Entry& entry) {
    if (entry.name.name.starts_with(label)) found = entry;
    return !found;
  });
  return {catalog, found.value()};
}

State Machine::observe() {
  State state;
  observe_stores(data_folder(), server(), "", state);
  storage::ObjectStore& objects = *server().objects;
  objects.walk(bare_folder, [&](const storage::ListedObject& file) {
    std::string bytes(file.size, '\0');
    bytes.resize(objects.open({bare_folder, file.path})->read(0, bytes));
    state["bare/" + file.path] = summary_of(bytes);
  });
  if (std::filesystem::exists(backup_folder() + "/catalog.db")) {
    const ScratchFolder elsewhere;
    const recovery::Mirrored copy = recovery::restore(backup_folder(), elsewhere / "data", [](auto, auto) {});
    if (!copy.damage.empty()) refuse("In the backup: {}", copy.damage.front().problem);
    observe_folder(elsewhere / "data", "backup/", state);
  }
  if (is_finished_restore(restored_folder())) observe_folder(restored_folder(), "restored/", state);
  return state;
}

}  // namespace nilas::crash
