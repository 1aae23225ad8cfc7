#include "maintenance/compaction/replace.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>

#include "base/error.h"
#include "base/ids.h"
#include "catalog/objects.h"
#include "iceberg/manifest/list_writer.h"
#include "iceberg/manifest/manifest_writer.h"
#include "iceberg/properties.h"
#include "maintenance/compaction/summary.h"

namespace nilas::maintenance {
namespace {

using iceberg::EntryStatus;
using iceberg::ManifestContent;
using iceberg::ManifestFile;

/// Manifests hold files of one spec and one content.
using ManifestKind = std::pair<std::int32_t, ManifestContent>;

std::int64_t manifest_target_bytes(const iceberg::TableMetadata& table) {
  const std::int64_t wanted =
      iceberg::integer_property(table.properties, "commit.manifest.target-size-bytes", 8 * limits::mib);
  return std::clamp<std::int64_t>(wanted, 64 * limits::kib, limits::manifest_file_bytes / 4);
}

bool has_counts(const ManifestFile& manifest) {
  return std::ranges::all_of(std::array{manifest.added, manifest.existing, manifest.deleted},
                             [](const iceberg::EntryCounts& counts) { return counts.files && counts.rows; });
}

std::int64_t new_snapshot_id(const iceberg::TableMetadata& table) {
  std::int64_t id = 0;
  while (id == 0 || table.find_snapshot(id) != nullptr) {
    std::memcpy(&id, random_bytes(sizeof id).data(), sizeof id);
    id &= INT64_MAX;
  }
  return id;
}

class SnapshotWriter {
 public:
  SnapshotWriter(catalog::Catalog& catalog, const TableFiles& files)
      : catalog_(catalog), files_(files), table_(files.metadata()), id_(new_snapshot_id(table_)) {}

  void add(const LiveFile& file) {
    summary_.add(file.entry.file);
    write(file.spec_id, file.entry);
  }

  void keep(std::size_t manifest) { kept_.push_back(files_.manifests()[manifest]); }

  void rewrite(std::size_t manifest, const std::unordered_set<std::string>& removed) {
    ++replaced_;
    files_.each_whole_entry(manifest, [&](iceberg::ManifestEntry& entry) {
      entry.status = removed.contains(identity_of(entry.file)) ? EntryStatus::deleted : EntryStatus::existing;
      if (entry.status == EntryStatus::deleted) {
        if (entry.file.content == iceberg::FileContent::data && !removed_paths_.insert(entry.file.path).second) {
          refuse("The data file {} is in the table twice, so it cannot be replaced", entry.file.path);
        }
        entry.snapshot_id = id_;
        summary_.remove(entry.file);
      }
      write(files_.manifests()[manifest].spec_id, entry);
    });
  }

  ReplaceSnapshot finish() && {
    while (!writers_.empty()) close(writers_.begin());
    summary_.set("manifests-created", std::ssize(written_));
    summary_.set("manifests-kept", std::ssize(kept_));
    summary_.set("manifests-replaced", replaced_);
    written_.append_range(kept_);

    const iceberg::Snapshot& parent = files_.head();
    const iceberg::ListOwner owner{id_, parent.id, table_.last_sequence_number + 1, table_.next_row_id};
    const iceberg::WrittenList list = iceberg::write_manifest_list(table_, owner, written_);
    const std::string uri = new_uri(fmt::format("snap-{}-1-{}.avro", id_, name_));
    store(uri, list.bytes);

    StringMap summary = summary_.finish(parent.details().summary);
    json::object snapshot{{"snapshot-id", id_},
                          {"parent-snapshot-id", parent.id},
                          {"timestamp-ms", std::max(now_ms(), parent.timestamp_ms)},
                          {"summary", to_json(summary)},
                          {"manifest-list", uri},
                          {"schema-id", table_.current_schema_id}};
    if (table_.format_version >= 2) snapshot["sequence-number"] = owner.sequence_number;
    if (table_.format_version >= 3) {
      snapshot["first-row-id"] = owner.first_row_id;
      snapshot["added-rows"] = list.added_rows;
    }
    return {iceberg::parse_snapshot(snapshot), std::move(summary)};
  }

 private:
  using Writers = std::map<ManifestKind, iceberg::ManifestWriter>;

  void write(std::int32_t spec_id, const iceberg::ManifestEntry& entry) {
    const ManifestContent content =
        entry.file.content == iceberg::FileContent::data ? ManifestContent::data : ManifestContent::deletes;
    const auto writer = writers_.try_emplace({spec_id, content}, table_, spec_id, content, id_).first;
    writer->second.add(entry);
    if (std::cmp_greater_equal(writer->second.size(), target_bytes_)) close(writer);
  }

  void close(Writers::iterator writer) {
    iceberg::WrittenManifest manifest =
        std::move(writer->second).finish(new_uri(fmt::format("{}-m{}.avro", name_, written_.size())));
    writers_.erase(writer);
    store(manifest.file.path, manifest.bytes);
    written_.push_back(std::move(manifest.file));
  }

  [[nodiscard]] std::string new_uri(std::string_view name) const {
    const auto chosen = table_.properties.find("write.metadata.path");
    std::string folder =
        chosen != table_.properties.end() ? chosen->second : files_.table().entry.location() + "/metadata";
    if (!folder.ends_with('/')) folder += '/';
    return folder.append(name);
  }

  void store(std::string_view uri, std::string_view bytes) {
    const catalog::Entry& entry = files_.table().entry;
    storage::ContentWriter writer(catalog_.objects);
    writer.append(bytes);
    catalog::put_object(catalog_, {entry, std::string(entry.path_of(uri).value())}, std::move(writer).finish(), {});
  }

  catalog::Catalog& catalog_;
  const TableFiles& files_;
  const iceberg::TableMetadata& table_;
  std::int64_t id_;
  std::int64_t target_bytes_ = manifest_target_bytes(table_);
  std::string name_ = random_uuid();
  Writers writers_;
  std::vector<ManifestFile> written_;
  std::vector<ManifestFile> kept_;
  std::int64_t replaced_ = 0;
  std::unordered_set<std::string> removed_paths_;
  SummaryBuilder summary_;
};

}  // namespace

std::set<std::size_t> manifests_to_merge(const TableFiles& files, std::size_t fewest) {
  const std::int64_t small_bytes = manifest_target_bytes(files.metadata()) / 8;
  std::map<ManifestKind, std::vector<std::size_t>> small;
  for (std::size_t i = 0; i < files.manifests().size(); ++i) {
    const ManifestFile& manifest = files.manifests()[i];
    if (manifest.length < small_bytes) small[{manifest.spec_id, manifest.content}].push_back(i);
  }
  std::set<std::size_t> places;
  for (const auto& [kind, each] : small) {
    if (each.size() >= fewest) places.insert_range(each);
  }
  return places;
}

ReplaceSnapshot write_replace_snapshot(catalog::Catalog& catalog, const TableFiles& files,
                                       const Replacement& replacement) {
  SnapshotWriter writer(catalog, files);
  for (const LiveFile& file : replacement.added) writer.add(file);
  for (std::size_t i = 0; i < files.manifests().size(); ++i) {
    const ManifestFile& manifest = files.manifests()[i];
    if (replacement.touched_manifests.contains(i) || !has_counts(manifest) || !manifest.may_have_live_files()) {
      writer.rewrite(i, replacement.removed);
    } else {
      writer.keep(i);
    }
  }
  return std::move(writer).finish();
}

}  // namespace nilas::maintenance
