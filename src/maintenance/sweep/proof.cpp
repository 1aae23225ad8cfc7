#include "maintenance/sweep/proof.h"

#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/publish.h"
#include "catalog/warehouse/versions.h"
#include "iceberg/manifest/manifest_reader.h"
#include "maintenance/live_table.h"

namespace nilas::maintenance {

Proof::Proof(const Job& job, Roots roots) : job_(job), roots_(roots) {
  invariant(roots != Roots::refs || job.dry_run);
  catch_up();
}

void Proof::write(const std::function<void(sql::Session&)>& change) {
  invariant(!job_.dry_run);
  catch_up();
  if (try_write(change)) return;
  // The table is busy. Writers wait for this one transaction, and for what they commit before the turn is ours.
  catch_up();
  const catalog::TableTurn turn(job_.catalog, job_.table.id);
  catalog::until_published([&] {
    catch_up();
    return try_write(change);
  });
}

bool Proof::try_write(const std::function<void(sql::Session&)>& change) {
  bool current = false;
  job_.catalog.store.write([&](sql::Session& session) {
    const std::optional<catalog::Entry> entry = catalog::find_entry_by_id(session, job_.table.id);
    current = entry && entry->revision == proved_.entry.revision;
    if (current) change(session);
  });
  return current;
}

void Proof::catch_up() {
  check_not_stopped(job_);
  catalog::Loaded loaded = load_live(job_);
  if (loaded.entry.revision == proved_.entry.revision) return;
  const iceberg::TableMetadata& table = loaded.metadata->table();
  if (!gc_enabled(table)) refuse("No more files are freed: the table property gc.enabled is false");

  files_.add(loaded.entry.shown_path(loaded.entry.metadata_path));
  if (roots_ == Roots::all || roots_ == Roots::metadata_log) {
    if (const std::optional<std::int64_t> oldest = catalog::oldest_kept_version(loaded)) {
      for (std::int64_t version = *oldest; version < loaded.entry.metadata_version; ++version)
        files_.add(catalog::version_path(version));
    } else {
      for (const iceberg::MetadataLogEntry& entry : table.metadata_log) add_file(entry.file);
    }
  }
  if (roots_ != Roots::metadata_log) add_snapshots(table);
  proved_ = std::move(loaded);
}

void Proof::add_snapshots(const iceberg::TableMetadata& table) {
  std::unordered_set<std::int64_t> heads;
  for (const auto& [name, ref] : table.refs) heads.insert(ref.snapshot_id);
  const auto counts = [&](std::int64_t snapshot_id) { return roots_ != Roots::refs || heads.contains(snapshot_id); };

  // A commit shares the snapshots that it keeps with its base.
  std::unordered_set<const iceberg::Snapshot*> covered;
  if (proved_.metadata) {
    for (const iceberg::SnapshotPtr& snapshot : proved_.metadata->table().snapshots) covered.insert(snapshot.get());
  }
  for (std::int64_t done = 0; const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    if (!proved_.metadata) job_.progress("Reading snapshots", done++, std::ssize(table.snapshots));
    if (counts(snapshot->id) && !covered.contains(snapshot.get())) add_snapshot(*snapshot);
  }
  for (const auto* files : {&table.statistics, &table.partition_statistics}) {
    for (const iceberg::StatisticsFile& file : *files) {
      if (counts(file.snapshot_id)) add_file(file.path);
    }
  }
}

void Proof::add_snapshot(const iceberg::Snapshot& snapshot) {
  const iceberg::SnapshotDetails details = snapshot.details();
  if (details.key_id) refuse("The manifest list {} is encrypted, so its files are unknown", details.manifest_list);
  if (!details.manifest_list.empty()) {
    if (!read_.insert("list " + details.manifest_list).second) return;
    add_file(details.manifest_list);
  }
  for (const iceberg::ManifestFile& manifest : manifests_of(job_, snapshot)) {
    if (!read_.insert(manifest.path).second) continue;
    add_file(manifest.path);
    iceberg::read_manifest(read_manifest_file(job_, manifest.path), manifest, {},
                           [&](const iceberg::ManifestEntry& entry) {
                             if (!entry.is_live()) {
                               ++removed_entries_;
                               return;
                             }
                             add_file(entry.file.path);
                             if (entry.file.content != iceberg::FileContent::data) ++delete_entries_;
                           });
  }
}

void Proof::add_file(std::string_view uri) {
  if (const std::optional<std::string_view> path = job_.table.path_of(uri)) {
    files_.add(job_.table.shown_path(*path));
    return;
  }
  // An address that seems to lie elsewhere may be another way to one of our files: a mount, a proxy, a relative path.
  const std::string folder = job_.table.prefix + '/';
  const std::size_t start = uri.find(folder);
  files_.add(start == std::string_view::npos ? uri : uri.substr(start + folder.size()));
}

}  // namespace nilas::maintenance
