#include "maintenance/compaction/table_files.h"

#include <algorithm>
#include <array>

#include "catalog/objects.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/partition_type.h"

namespace nilas::maintenance {

using iceberg::FileContent;

std::string identity_of(const iceberg::ContentFile& file) {
  return file.content_offset ? file.path + '\0' + std::to_string(*file.content_offset) : file.path;
}

TableFiles::TableFiles(catalog::Catalog& catalog, catalog::Loaded table) : catalog_(catalog), table_(std::move(table)) {
  manifests_ = iceberg::read_manifests_of(head(), [&](const std::string& uri) {
    return catalog::read_own_file(catalog_, table_.entry, uri, limits::manifest_file_bytes);
  });
  static constexpr std::array path_column{iceberg::delete_path_field_id};
  for (std::size_t i = 0; i < manifests_.size(); ++i) {
    if (manifests_[i].content != iceberg::ManifestContent::deletes) continue;
    read(i, {.metrics_of = path_column}, [&](LiveFile& file) {
      deletes_.push_back(std::move(file));
      index(deletes_.size() - 1);
    });
  }
}

void TableFiles::each_data_file(std::size_t manifest, const std::function<void(LiveFile&)>& visit) const {
  if (manifests_[manifest].content == iceberg::ManifestContent::data) read(manifest, {}, visit);
}

void TableFiles::each_whole_entry(std::size_t manifest,
                                  const std::function<void(iceberg::ManifestEntry&)>& visit) const {
  read(manifest, {.all_metrics = true}, [&](LiveFile& file) { visit(file.entry); });
}

void TableFiles::read(std::size_t manifest, iceberg::EntryParts parts,
                      const std::function<void(LiveFile&)>& visit) const {
  const iceberg::ManifestFile& listed = manifests_[manifest];
  if (!listed.may_have_live_files()) return;
  parts.partition = &iceberg::spec_of(metadata(), listed.spec_id);
  const std::string bytes = catalog::read_own_file(catalog_, table_.entry, listed.path, limits::manifest_file_bytes);
  iceberg::read_manifest(bytes, listed, parts, [&](iceberg::ManifestEntry& entry) {
    if (!entry.is_live()) return;
    LiveFile file{std::move(entry), listed.spec_id, manifest};
    visit(file);
  });
}

void TableFiles::index(std::size_t place) {
  const LiveFile& live = deletes_[place];
  const iceberg::ContentFile& file = live.entry.file;
  const bool by_key = file.content == FileContent::equality_deletes;
  if (const std::string* data_file = by_key ? nullptr : file.sole_data_file()) {
    by_data_file_[*data_file].push_back(place);
  } else if (by_key && iceberg::is_unpartitioned(iceberg::spec_of(metadata(), live.spec_id))) {
    global_.push_back(place);
  } else {
    by_partition_[iceberg::partition_key(live.spec_id, file.partition)].push_back(place);
  }
}

std::vector<std::size_t> TableFiles::deletes_for(const LiveFile& data) const {
  if (deletes_.empty()) return {};
  std::vector<std::size_t> places = global_;
  const auto add = [&](const auto& index, const std::string& key) {
    if (const auto found = index.find(key); found != index.end()) places.append_range(found->second);
  };
  add(by_data_file_, data.entry.file.path);
  add(by_partition_, iceberg::partition_key(data.spec_id, data.entry.file.partition));
  std::erase_if(places, [&](std::size_t place) {
    const iceberg::ManifestEntry& entry = deletes_[place].entry;
    return entry.file.content == FileContent::equality_deletes ? entry.sequence_number <= data.entry.sequence_number
                                                               : entry.sequence_number < data.entry.sequence_number;
  });
  const auto is_vector = [&](std::size_t place) { return deletes_[place].entry.file.is_deletion_vector(); };
  if (std::ranges::any_of(places, is_vector)) {
    std::erase_if(places, [&](std::size_t place) {
      return deletes_[place].entry.file.content == FileContent::position_deletes && !is_vector(place);
    });
  }
  return places;
}

}  // namespace nilas::maintenance
