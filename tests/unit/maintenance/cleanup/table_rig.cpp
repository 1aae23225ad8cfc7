#include "maintenance/cleanup/table_rig.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "catalog/create.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"

namespace nilas::maintenance {

using namespace iceberg;

TableRig::TableRig() {
  space = catalog::create_namespace(rival, {}, catalog::create_bucket(rival, {}, "harbour"), {"tides"}, {});
  const TableDefinition definition = parse_table_definition(parse_json(
      R"({"schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": false},
                                                  {"id": 2, "name": "pier", "type": "long", "required": false}]}})",
      "The table"));
  table = catalog::create_table(rival, {}, space, "levels", definition).entry;
}

catalog::Entry TableRig::entry() {
  return catalog::find_entry_by_id(rival, table.id).value();
}

TableMetadata TableRig::metadata() {
  return catalog::load(rival, entry()).metadata->table();
}

Ids TableRig::snapshot_ids() {
  Ids ids;
  for (const SnapshotPtr& snapshot : metadata().snapshots) ids.push_back(snapshot->id);
  return ids;
}

std::string TableRig::upload(const std::string& path, std::string_view bytes) {
  uploaded_.insert(path);
  return client().upload(path, bytes);
}

void TableRig::client_delete(const std::string& path) {
  const catalog::ObjectAddress address{table, path};
  catalog::delete_objects(rival, {&address, 1});
}

std::vector<TableUpdate> TableRig::prepare(const Write& write) {
  for (const Paths& paths : {write.add, write.add_deletes}) {
    for (const std::string& path : paths) {
      if (!path.contains("://") && !uploaded_.contains(path)) upload(path);
    }
  }
  return client().prepare(write, ++last_id_);
}

void TableRig::commit(std::vector<TableUpdate> updates) {
  catalog::commit_table(*server, {}, {entry(), {}, std::move(updates)});
}

void TableRig::commit_json(std::string_view updates) {
  commit(parse_table_updates(parse_json(fmt::format("[{}]", updates), "The updates").as_array()));
}

std::int64_t TableRig::write(const Write& write) {
  commit(prepare(write));
  return last_id_;
}

void TableRig::set_ref(const std::string& name, std::int64_t id, RefKind kind) {
  commit({SetSnapshotRef{name, {.snapshot_id = id, .kind = kind}}});
}

void TableRig::set_property(const std::string& key, const std::string& value) {
  commit({SetProperties{{{key, value}}}});
}

void TableRig::remove_snapshots(Ids ids) {
  commit({RemoveSnapshots{std::move(ids)}});
}

Job TableRig::job() {
  return {.catalog = catalog, .table = entry(), .requested = true};
}

void TableRig::execute(const std::string& statement) {
  store.write([&](sql::Session& session) { session.execute_script(statement.c_str()); }, storage::Durability::lazy);
}

void TableRig::pass(std::int64_t time_ms) {
  execute(
      fmt::format("UPDATE objects SET uploaded_ms = uploaded_ms - {0}, marked_ms = marked_ms - {0};"
                  "UPDATE sweeps SET proved_ms = proved_ms - {0}",
                  time_ms));
  scripted.age_ms += time_ms;
}

bool TableRig::readable(const std::string& path) {
  if (!catalog::find_object(rival, table, path)) return false;
  EXPECT_NO_THROW(static_cast<void>(client().read(client().uri_of(path)))) << path;
  return true;
}

std::set<std::string> TableRig::on_disk() {
  const std::filesystem::path root = disk_folder();
  std::set<std::string> paths;
  for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
    if (file.is_regular_file()) paths.insert(file.path().lexically_relative(root));
  }
  return paths;
}

std::set<std::string> TableRig::rows(const std::string& condition) {
  const Paths paths = store.read([&](sql::Session& session) {
    return session.all("SELECT path FROM objects WHERE owner = ?1 AND " + condition, {table.id}, &sql::Row::text);
  });
  return {paths.begin(), paths.end()};
}

std::set<std::string> TableRig::files_of(std::int64_t snapshot_id) {
  return client().files_of(*metadata().find_snapshot(snapshot_id));
}

std::set<std::string> TableRig::referenced() {
  const TableMetadata now = metadata();
  std::set<std::string> paths{entry().metadata_path};
  for (const StatisticsFile& file : now.statistics) paths.insert(client().path_of(file.path));
  for (const StatisticsFile& file : now.partition_statistics) paths.insert(client().path_of(file.path));
  for (const SnapshotPtr& snapshot : now.snapshots) {
    paths.insert(client().path_of(snapshot->details().manifest_list));
    for (const ManifestFile& manifest : client().manifests_of(*snapshot)) paths.insert(client().path_of(manifest.path));
    paths.merge(files_of(snapshot->id));
  }
  return paths;
}

void TableRig::expect_intact() {
  for (const std::string& path : referenced()) EXPECT_TRUE(readable(path)) << path << " is lost";
}

}  // namespace nilas::maintenance
