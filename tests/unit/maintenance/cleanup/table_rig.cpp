#include "maintenance/cleanup/table_rig.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/ids.h"
#include "catalog/create.h"
#include "catalog/entry_rows.h"
#include "catalog/objects.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/manifest_writer.h"

namespace nilas::maintenance {

using namespace iceberg;

TableRig::TemporaryFolder::TemporaryFolder() : path(testing::TempDir() + "nilas-" + random_uuid()) {
  std::filesystem::create_directory(path);
}

TableRig::TemporaryFolder::~TemporaryFolder() {
  std::filesystem::remove_all(path);
}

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

std::string TableRig::uri_of(const std::string& path) const {
  return path.contains("://") ? path : table.location() + '/' + path;
}

std::string TableRig::path_of(const std::string& uri) const {
  return std::string(table.path_of(uri).value_or(uri));
}

std::string TableRig::read(const std::string& uri) {
  return catalog::read_own_file(rival, table, uri, limits::manifest_file_bytes);
}

std::vector<ManifestFile> TableRig::manifests_of(const Snapshot& snapshot) {
  return read_manifests_of(snapshot, [&](const std::string& uri) { return read(uri); });
}

std::string TableRig::upload(const std::string& path, std::string_view bytes) {
  storage::ContentWriter writer(disk);
  writer.append(bytes);
  catalog::put_object(rival, {table, path}, std::move(writer).finish(), {});
  uploaded_.insert(path);
  return uri_of(path);
}

void TableRig::client_delete(const std::string& path) {
  const catalog::ObjectAddress address{table, path};
  catalog::delete_objects(rival, {&address, 1});
}

std::vector<ManifestFile> TableRig::inherit(const TableMetadata& base, const Snapshot& parent, const Paths& removed,
                                            std::int64_t id) {
  std::vector<ManifestFile> manifests = manifests_of(parent);
  std::erase_if(manifests, [](const ManifestFile& manifest) { return !manifest.may_have_live_files(); });
  if (removed.empty()) return manifests;
  for (ManifestFile& manifest : manifests) {
    ManifestWriter writer(base, manifest.spec_id, manifest.content, id);
    bool touched = false;
    read_manifest(read(manifest.path), manifest, {.partition = base.find_spec(manifest.spec_id)},
                  [&](ManifestEntry& each) {
                    if (!each.is_live()) return;
                    const bool goes = std::ranges::contains(removed, path_of(each.file.path));
                    each.status = goes ? EntryStatus::deleted : EntryStatus::existing;
                    if (goes) each.snapshot_id = id;
                    touched |= goes;
                    writer.add(each);
                  });
    if (!touched) continue;
    const std::string path = fmt::format("metadata/rest-{}-{}.avro", id, random_uuid());
    WrittenManifest written = std::move(writer).finish(uri_of(path));
    upload(path, written.bytes);
    manifest = std::move(written.file);
  }
  return manifests;
}

std::vector<TableUpdate> TableRig::prepare(const Write& write) {
  const TableMetadata base = metadata();
  const std::int64_t id = ++last_id_;
  const auto ref = base.refs.find(write.branch);
  const Snapshot* parent =
      ref != base.refs.end() ? base.find_snapshot(ref->second.snapshot_id) : base.current_snapshot();
  std::vector<ManifestFile> manifests = parent ? inherit(base, *parent, write.remove, id) : std::vector<ManifestFile>{};
  for (const bool deletes : {false, true}) {
    const Paths& paths = deletes ? write.add_deletes : write.add;
    if (paths.empty()) continue;
    ManifestWriter writer(base, base.default_spec_id, deletes ? ManifestContent::deletes : ManifestContent::data, id);
    for (const std::string& path : paths) {
      if (!path.contains("://") && !uploaded_.contains(path)) upload(path);
      writer.add({.file = {.content = deletes ? FileContent::position_deletes : FileContent::data,
                           .path = uri_of(path),
                           .format = "PARQUET",
                           .partition = std::vector<Value>(base.default_spec().fields.size()),
                           .record_count = 1,
                           .size_bytes = 4}});
    }
    const std::string path = fmt::format("metadata/{}-{}.avro", deletes ? "deletes" : "manifest", id);
    WrittenManifest written = std::move(writer).finish(uri_of(path));
    upload(path, written.bytes);
    manifests.push_back(std::move(written.file));
  }

  const ListOwner owner{id, parent ? std::optional(parent->id) : std::nullopt, base.last_sequence_number + 1};
  StringMap summary = write.summary;
  summary["operation"] = "overwrite";
  json::object snapshot{{"snapshot-id", id},
                        {"sequence-number", owner.sequence_number},
                        {"timestamp-ms", now_ms() - write.age_ms},
                        {"schema-id", base.current_schema_id},
                        {"summary", to_json(summary)},
                        {"manifest-list", upload(fmt::format("metadata/list-{}.avro", id),
                                                 write_manifest_list(base, owner, manifests).bytes)}};
  if (parent) snapshot["parent-snapshot-id"] = parent->id;
  std::vector<TableUpdate> updates{AddSnapshot{parse_snapshot(snapshot)}};
  if (!write.branch.empty()) updates.emplace_back(SetSnapshotRef{write.branch, {.snapshot_id = id}});
  return updates;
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
  EXPECT_NO_THROW(read(uri_of(path))) << path;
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
  const TableMetadata now = metadata();
  std::set<std::string> paths;
  for (const ManifestFile& manifest : manifests_of(*now.find_snapshot(snapshot_id))) {
    read_manifest(read(manifest.path), manifest, {}, [&](const ManifestEntry& each) {
      if (each.is_live()) paths.insert(path_of(each.file.path));
    });
  }
  return paths;
}

std::set<std::string> TableRig::referenced() {
  const TableMetadata now = metadata();
  std::set<std::string> paths{entry().metadata_path};
  for (const StatisticsFile& file : now.statistics) paths.insert(path_of(file.path));
  for (const StatisticsFile& file : now.partition_statistics) paths.insert(path_of(file.path));
  for (const SnapshotPtr& snapshot : now.snapshots) {
    paths.insert(path_of(snapshot->details().manifest_list));
    for (const ManifestFile& manifest : manifests_of(*snapshot)) paths.insert(path_of(manifest.path));
    paths.merge(files_of(snapshot->id));
  }
  return paths;
}

void TableRig::expect_intact() {
  for (const std::string& path : referenced()) EXPECT_TRUE(readable(path)) << path << " is lost";
}

}  // namespace nilas::maintenance
