#include "maintenance/compaction/table_files.h"

#include <array>

#include "iceberg/manifest/partition_type.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {

std::string identity_of(const iceberg::ContentFile& file) {
  return file.content_offset ? file.path + '\0' + std::to_string(*file.content_offset) : file.path;
}

TableFiles::TableFiles(const Job& job, catalog::Loaded table)
    : job_(job), table_(std::move(table)), manifests_(manifests_of(job, head())) {
  static constexpr std::array path_column{iceberg::delete_path_field_id};
  for (std::size_t i = 0; i < manifests_.size(); ++i) {
    if (manifests_[i].content != iceberg::ManifestContent::deletes) continue;
    read(i, {.metrics_of = path_column}, [&](LiveFile& file) {
      index_.add(metadata(), iceberg::spec_of(metadata(), file.spec_id), file.entry);
      deletes_.push_back(std::move(file));
    });
  }
  index_.seal();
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
  const std::string bytes = read_manifest_file(job_, listed.path);
  iceberg::read_manifest(bytes, listed, parts, [&](iceberg::ManifestEntry& entry) {
    if (!entry.is_live()) return;
    LiveFile file{std::move(entry), listed.spec_id, manifest};
    visit(file);
  });
}

std::vector<std::uint32_t> TableFiles::deletes_for(const LiveFile& data) const {
  std::vector<std::uint32_t> places;
  if (deletes_.empty()) return places;
  index_.find({.path = data.entry.file.path,
               .partition = iceberg::partition_key(data.spec_id, data.entry.file.partition),
               .sequence_number = data.entry.sequence_number.value_or(0)},
              places);
  return places;
}

}  // namespace nilas::maintenance
