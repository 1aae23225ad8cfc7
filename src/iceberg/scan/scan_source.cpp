#include "iceberg/scan/scan_source.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/digest.h"
#include "base/error.h"

namespace nilas::iceberg {
namespace {

/// A manifest that is decoded again for other columns keeps its earlier ones too, up to this many in all.
constexpr std::size_t columns_worth_keeping = 4;
/// What the cache spends on an entry, beside its key and value.
constexpr std::size_t cached_entry_bytes = 256;

/// Everything that a manifest's decoded form depends on.
std::string identity_of(const ManifestFile& manifest) {
  return fmt::format("{} {} {} {} {} {} {} {}", manifest.length, manifest.spec_id, manifest.sequence_number,
                     manifest.added_snapshot_id, manifest.first_row_id.has_value(), manifest.first_row_id.value_or(0),
                     manifest.path.size(), manifest.path);
}

/// Returns the memory that the manifests take.
std::size_t list_snapshot(const Snapshot& snapshot, const ReadFile& read_file, ScannedManifests& list) {
  std::size_t memory = 0;
  for (ManifestFile& manifest : read_manifests_of(snapshot, read_file)) {
    if (!manifest.may_have_live_files()) continue;
    memory += manifest.memory_bytes();
    (manifest.content == ManifestContent::data ? list.data : list.deletes).push_back(std::move(manifest));
  }
  return memory;
}

std::size_t list_appends(std::span<const Snapshot* const> appends, const ReadFile& read_file, ScannedManifests& list) {
  std::unordered_set<std::string> seen;
  std::size_t memory = appends.size() * 4 * sizeof(std::int64_t);
  for (const Snapshot* snapshot : appends) {
    list.appends.insert(snapshot->id);
    for (ManifestFile& manifest : read_manifests_of(*snapshot, read_file)) {
      const bool adds_data = manifest.content == ManifestContent::data && manifest.added.files != 0;
      if (!adds_data || manifest.added_snapshot_id != snapshot->id || !seen.insert(manifest.path).second) continue;
      memory += list.data.emplace_back(std::move(manifest)).memory_bytes();
    }
    if (memory > limits::decoded_manifest_bytes) {
      fail(ErrorKind::too_large, "The scan's manifests take more than {} bytes", limits::decoded_manifest_bytes);
    }
  }
  return memory;
}

}  // namespace

std::shared_ptr<const ScannedManifests> ScanSource::manifests(const Scan& scan) const {
  const Snapshot* snapshot = scan.snapshot_id ? table.find_snapshot(*scan.snapshot_id) : nullptr;
  if (snapshot == nullptr) return std::make_shared<const ScannedManifests>();
  // By the snapshot's text, since its id can be used again once it has expired.
  const std::string key = fmt::format("{} {} {}", table_id, sha256_hex(snapshot->json_text),
                                      scan.after_snapshot_id ? std::to_string(*scan.after_snapshot_id) : "");
  const auto appends = scan.after_snapshot_id ? appends_of(table, scan) : std::vector<const Snapshot*>();
  if (auto cached = cache.lists.find(key)) return cached;
  auto list = std::make_shared<ScannedManifests>();
  const std::size_t memory =
      scan.after_snapshot_id ? list_appends(appends, read_file, *list) : list_snapshot(*snapshot, read_file, *list);
  cache.lists.put(key, list, cached_entry_bytes + key.size() + memory);
  return list;
}

std::shared_ptr<const DeleteFiles> ScanSource::deletes(std::span<const ManifestFile* const> manifests) const {
  Hasher hasher(Algorithm::sha256);
  for (const ManifestFile* manifest : manifests) hasher.update(identity_of(*manifest));
  // The index reads bounds by the current schema's types.
  const std::string key = fmt::format("{} {} {}", table_id, table.current_schema_id, hasher.finish());
  if (auto cached = cache.deletes.find(key)) return cached;
  auto files = std::make_shared<const DeleteFiles>(table, manifests, read_file);
  cache.deletes.put(key, files, cached_entry_bytes + key.size() + files->memory_bytes());
  return files;
}

ScanSource::Data ScanSource::data(const ManifestFile& manifest, std::span<const std::int32_t> columns) const {
  const std::string key = fmt::format("{} {}", table_id, identity_of(manifest));
  std::vector<std::int32_t> wanted;
  if (auto cached = cache.manifests.find(key)) {
    if (std::ranges::includes(cached->columns(), columns)) return {.manifest = std::move(cached), .was_cached = true};
    std::ranges::set_union(cached->columns(), columns, std::back_inserter(wanted));
  }
  if (wanted.empty() || wanted.size() > columns_worth_keeping) wanted.assign(columns.begin(), columns.end());
  auto decoded = std::make_shared<const DataManifest>(table, manifest, read_file(manifest.path), std::move(wanted));
  cache.manifests.put(key, decoded, cached_entry_bytes + key.size() + decoded->memory_bytes());
  return {.manifest = std::move(decoded), .was_cached = false};
}

}  // namespace nilas::iceberg
