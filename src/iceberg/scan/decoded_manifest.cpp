#include "iceberg/scan/decoded_manifest.h"

#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/scan/file_json.h"

namespace nilas::iceberg {
namespace {

void check_memory(std::size_t bytes, const ManifestFile& manifest) {
  if (bytes <= limits::decoded_manifest_bytes) return;
  fail(ErrorKind::too_large, "Planning with {} takes more than {} bytes of memory; plan this scan on the client",
       manifest.path, limits::decoded_manifest_bytes);
}

}  // namespace

DataManifest::DataManifest(const TableMetadata& table, const ManifestFile& manifest, std::string_view bytes,
                           std::vector<std::int32_t> columns)
    : columns_(std::move(columns)) {
  const PartitionSpec& spec = spec_of(table, manifest.spec_id);
  const std::vector<Type> types = partition_types(table, spec);
  std::unordered_map<std::string_view, std::uint32_t> places;
  std::string scratch;
  read_manifest(bytes, manifest, {.partition = &spec, .metrics_of = columns_}, [&](ManifestEntry& entry) {
    if (!entry.is_live()) return;
    const std::vector<Value>& values = entry.file.partition;
    const std::string key = partition_key(spec.id, values);
    auto place = places.find(key);
    if (place == places.end()) {
      partitions_.push_back(
          {.values = values, .key = text_.keep(key), .json = text_.keep(partition_fields_json(spec, types, values))});
      partition_value_bytes_ += (values.size() * sizeof(Value)) + key.size();
      place = places.emplace(partitions_.back().key, partitions_.size() - 1).first;
    }
    add(entry, place->second, scratch);
    check_memory(memory_bytes(), manifest);
  });
  partitions_.shrink_to_fit();
  files_.shrink_to_fit();
  stats_.shrink_to_fit();
}

void DataManifest::add(const ManifestEntry& entry, std::uint32_t partition, std::string& scratch) {
  scratch.clear();
  const std::string_view partition_json = partitions_[partition].json;
  const std::size_t path_at = open_file_json(entry.file, partition_json, scratch);
  const std::string_view json = text_.keep(scratch);
  const std::string_view path = json.substr(path_at, entry.file.path.size());
  files_.push_back({.json = json,
                    .path = path == entry.file.path ? path : text_.keep(entry.file.path),
                    .record_count = entry.file.record_count,
                    .sequence_number = entry.sequence_number.value_or(0),
                    .snapshot_id = entry.snapshot_id.value_or(0),
                    .partition = partition,
                    .status = entry.status});
  stats_.resize(stats_.size() + columns_.size());
  gather_stats(entry.file.metrics, columns_, std::span(stats_).last(columns_.size()), text_);
}

std::size_t DataManifest::memory_bytes() const {
  return sizeof(*this) + text_.memory_bytes() + (columns_.size() * sizeof(std::int32_t)) + partition_value_bytes_ +
         (partitions_.capacity() * sizeof(Partition)) + (files_.capacity() * sizeof(File)) +
         (stats_.capacity() * sizeof(ColumnStats));
}

DeleteFiles::DeleteFiles(const TableMetadata& table, std::span<const ManifestFile* const> manifests,
                         const ReadFile& read_file) {
  std::string scratch;
  for (const ManifestFile* manifest : manifests) {
    const PartitionSpec& spec = spec_of(table, manifest->spec_id);
    const std::vector<Type> types = partition_types(table, spec);
    const EntryParts parts{.partition = &spec, .all_metrics = true};
    read_manifest(read_file(manifest->path), *manifest, parts, [&](const ManifestEntry& entry) {
      if (!entry.is_live()) return;
      index_.add(table, spec, entry);
      scratch.clear();
      open_file_json(entry.file, partition_fields_json(spec, types, entry.file.partition), scratch);
      json_.push_back(text_.keep(scratch += '}'));
      check_memory(memory_bytes(), *manifest);
    });
  }
  index_.seal();
}

std::size_t DeleteFiles::memory_bytes() const {
  return sizeof(*this) + index_.memory_bytes() + text_.memory_bytes() + (json_.capacity() * sizeof(std::string_view));
}

}  // namespace nilas::iceberg
