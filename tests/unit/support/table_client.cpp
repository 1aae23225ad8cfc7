#include "support/table_client.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/ids.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"
#include "catalog/objects.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/manifest_writer.h"

namespace nilas {

using namespace iceberg;

std::string TableClient::uri_of(const std::string& path) const {
  return path.contains("://") ? path : table.location() + '/' + path;
}

std::string TableClient::path_of(const std::string& uri) const {
  return std::string(table.path_of(uri).value_or(uri));
}

std::string TableClient::read(const std::string& uri) const {
  return catalog::read_own_file(catalog, table, uri, limits::manifest_file_bytes);
}

std::vector<ManifestFile> TableClient::manifests_of(const Snapshot& snapshot) const {
  return read_manifests_of(snapshot, [&](const std::string& uri) { return read(uri); });
}

std::set<std::string> TableClient::files_of(const Snapshot& snapshot) const {
  std::set<std::string> paths;
  for (const ManifestFile& manifest : manifests_of(snapshot)) {
    read_manifest(read(manifest.path), manifest, {}, [&](const ManifestEntry& each) {
      if (each.is_live()) paths.insert(path_of(each.file.path));
    });
  }
  return paths;
}

storage::StagedContent TableClient::stage(std::string_view bytes) const {
  storage::ContentWriter writer(catalog.objects);
  writer.append(bytes);
  return std::move(writer).finish();
}

std::string TableClient::upload(const std::string& path, std::string_view bytes) const {
  catalog::put_object(catalog, {table, path}, stage(bytes), {});
  return uri_of(path);
}

std::vector<ManifestFile> TableClient::inherit(const TableMetadata& base, const Snapshot& parent, const Paths& removed,
                                               std::int64_t id) const {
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

std::vector<TableUpdate> TableClient::prepare(const Write& write, std::int64_t id) const {
  const TableMetadata base =
      catalog::load(catalog, catalog::find_entry_by_id(catalog, table.id).value()).metadata->table();
  const auto ref = base.refs.find(write.branch);
  const Snapshot* parent =
      ref != base.refs.end() ? base.find_snapshot(ref->second.snapshot_id) : base.current_snapshot();
  std::vector<ManifestFile> manifests = parent ? inherit(base, *parent, write.remove, id) : std::vector<ManifestFile>{};
  for (const bool deletes : {false, true}) {
    const Paths& paths = deletes ? write.add_deletes : write.add;
    if (paths.empty()) continue;
    ManifestWriter writer(base, base.default_spec_id, deletes ? ManifestContent::deletes : ManifestContent::data, id);
    for (const std::string& path : paths) {
      const std::optional<catalog::Object> object = catalog::find_object(catalog, table, path);
      writer.add({.file = {.content = deletes ? FileContent::position_deletes : FileContent::data,
                           .path = uri_of(path),
                           .format = "PARQUET",
                           .partition = std::vector<Value>(base.default_spec().fields.size()),
                           .record_count = 1,
                           .size_bytes = object ? object->content.size : 4}});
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

}  // namespace nilas
