#include "catalog/added_files.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "catalog/location.h"
#include "catalog/objects.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/manifest/partition_type.h"

namespace nilas::catalog {
namespace {

using iceberg::Snapshot;
using iceberg::TableMetadata;

class Collector {
 public:
  Collector(Catalog& catalog, const Entry& table, const TableMetadata& after)
      : catalog_(catalog), table_(table), after_(after) {}

  /// The manifests of a snapshot that the table has already were checked when it came, and are kept while it stays.
  void trust(const Snapshot& snapshot) {
    for (iceberg::ManifestFile& manifest : manifests_of(snapshot)) checked_manifests_.insert(std::move(manifest.path));
  }

  void add_snapshot(const Snapshot& snapshot) {
    const iceberg::SnapshotDetails details = snapshot.details();
    if (details.key_id) refuse("Nilas cannot keep an encrypted snapshot: it could not tell which files that needs");
    if (!details.manifest_list.empty()) add_file(details.manifest_list);
    for (const iceberg::ManifestFile& manifest : manifests_of(snapshot)) {
      const iceberg::PartitionSpec& spec = iceberg::spec_of(after_, manifest.spec_id);
      if (!checked_manifests_.insert(manifest.path).second) continue;
      const std::string bytes = read(manifest.path);
      // An Avro file that ends between two blocks reads as a whole one.
      if (std::ssize(bytes) < manifest.length) {
        refuse("The manifest {} is cut short: it has {} of its {} bytes", manifest.path, bytes.size(), manifest.length);
      }
      add_file(manifest.path);
      iceberg::read_manifest(bytes, manifest, {.partition = &spec}, [&](const iceberg::ManifestEntry& entry) {
        if (entry.is_live()) add_file(entry.file.path);
      });
    }
  }

  void add_file(std::string_view uri) {
    if (const std::optional<std::string_view> path = table_.path_of(uri)) {
      paths_.emplace_back(*path);
    } else if (const std::optional<Location> place = parse_location(uri); place && is_our_bucket(place->bucket)) {
      refuse("The file {} is not this table's: a table can hold only files under its own location, {}", uri,
             table_.location());
    }
  }

  std::vector<std::string> paths() && { return std::move(paths_); }

 private:
  std::string read(std::string_view uri) { return read_own_file(catalog_, table_, uri, limits::manifest_file_bytes); }

  std::vector<iceberg::ManifestFile> manifests_of(const Snapshot& snapshot) {
    return iceberg::read_manifests_of(snapshot, [&](const std::string& uri) { return read(uri); });
  }

  bool is_our_bucket(std::string_view name) {
    const auto [known, fresh] = buckets_.try_emplace(std::string(name));
    if (fresh) known->second = find_bucket(catalog_, name).has_value();
    return known->second;
  }

  Catalog& catalog_;
  const Entry& table_;
  const TableMetadata& after_;
  std::unordered_set<std::string> checked_manifests_;
  std::unordered_map<std::string, bool> buckets_;
  std::vector<std::string> paths_;
};

std::vector<const Snapshot*> new_snapshots(const TableMetadata& before, const TableMetadata& after) {
  // A commit shares the snapshots that it keeps with its base, and adds its own at the end.
  const auto [old_rest, rest] = std::ranges::mismatch(before.snapshots, after.snapshots);
  std::unordered_set<std::string_view> known;
  for (auto snapshot = old_rest; snapshot != before.snapshots.end(); ++snapshot) known.insert((*snapshot)->json_text);
  std::vector<const Snapshot*> added;
  for (auto snapshot = rest; snapshot != after.snapshots.end(); ++snapshot) {
    if (!known.contains((*snapshot)->json_text)) added.push_back(snapshot->get());
  }
  return added;
}

void add_statistics(Collector& collector, std::span<const iceberg::StatisticsFile> before,
                    std::span<const iceberg::StatisticsFile> after) {
  std::unordered_set<std::string_view> known;
  for (const iceberg::StatisticsFile& file : before) known.insert(file.path);
  for (const iceberg::StatisticsFile& file : after) {
    if (!known.contains(file.path)) collector.add_file(file.path);
  }
}

}  // namespace

std::vector<std::string> added_files(Catalog& catalog, const Entry& table, const TableMetadata* before,
                                     const TableMetadata& after) {
  static const TableMetadata nothing;
  const TableMetadata& base = before != nullptr ? *before : nothing;
  Collector collector(catalog, table, after);
  for (const Snapshot* snapshot : new_snapshots(base, after)) {
    if (const Snapshot* parent = snapshot->parent_id ? base.find_snapshot(*snapshot->parent_id) : nullptr) {
      collector.trust(*parent);
    }
    collector.add_snapshot(*snapshot);
  }
  add_statistics(collector, base.statistics, after.statistics);
  add_statistics(collector, base.partition_statistics, after.partition_statistics);
  return std::move(collector).paths();
}

}  // namespace nilas::catalog
