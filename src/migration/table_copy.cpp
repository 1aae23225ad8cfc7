#include "migration/table_copy.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/digest.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "base/text.h"
#include "iceberg/manifest/list_reader.h"
#include "iceberg/manifest/manifest_reader.h"
#include "iceberg/properties.h"
#include "iceberg/relocation/avro_files.h"
#include "migration/delete_files.h"

namespace nilas::migration {
namespace {

using iceberg::ManifestFile;
using iceberg::Snapshot;

/// Small files mostly wait for syncs, which they share.
constexpr std::size_t copy_threads = 16;
/// The manifests, and so the files, that are in memory at once.
constexpr std::int64_t manifest_batch_bytes = 8 * limits::mib;

template <typename Step>
auto naming(std::string_view uri, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid) throw;
    fail_damaged(uri, error.what());
  }
}

}  // namespace

std::string TableCopy::run(const iceberg::TableMetadata& table) {
  if (!table.encryption_keys.empty()) refuse("The table is encrypted, so its manifests cannot be read");
  if (const Snapshot* current = table.current_snapshot())
    expected_bytes_ = iceberg::integer_property(current->details().summary, "total-files-size", 0);
  std::vector<const Snapshot*> snapshots;
  for (const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    if (is_new(fmt::format("snapshot {}", snapshot->id))) snapshots.push_back(snapshot.get());
  }

  const std::vector<ManifestFile> manifests = new_manifests(snapshots);
  for (auto first = manifests.begin(), last = first; first != manifests.end(); first = last) {
    for (std::int64_t bytes = 0; last != manifests.end() && bytes < manifest_batch_bytes; ++last) bytes += last->length;
    copy_manifests(table, {first, last});
  }
  for_each_parallel(snapshots.size(), copy_threads,
                    [&](std::size_t i) { copy_list(snapshots[i]->details().manifest_list); });
  for (const auto* files : {&table.statistics, &table.partition_statistics}) {
    for (const iceberg::StatisticsFile& file : *files) {
      const json::value described = parse_json(file.json_text, "a statistics file");
      const auto size = JsonFields(described, "a statistics file").required<std::int64_t>("file-size-in-bytes");
      if (is_new(file.path)) copy_plain({file.path, files == &table.statistics ? "puffin" : "", size});
    }
  }
  return iceberg::serialize(iceberg::relocate(table, relocation_));
}

/// The oldest come first, so a delete file is met alive before it is met as removed.
std::vector<ManifestFile> TableCopy::new_manifests(std::span<const Snapshot* const> snapshots) {
  std::vector<ManifestFile> found;
  for_each_parallel(snapshots.size(), copy_threads, [&](std::size_t i) {
    const auto read = [&](const std::string& uri) { return source_.read(uri, limits::manifest_file_bytes); };
    for (ManifestFile& manifest : iceberg::read_manifests_of(*snapshots[i], read)) {
      const std::scoped_lock lock(mutex_);
      if (manifest_lengths_.try_emplace(manifest.path).second) found.push_back(std::move(manifest));
    }
  });
  std::ranges::sort(found, {},
                    [](const ManifestFile& manifest) { return std::tie(manifest.sequence_number, manifest.path); });
  return found;
}

void TableCopy::copy_manifests(const iceberg::TableMetadata& table, std::span<const ManifestFile> manifests) {
  std::vector<std::string> contents(manifests.size());
  Found found;
  for_each_parallel(manifests.size(), copy_threads, [&](std::size_t i) {
    const ManifestFile& manifest = manifests[i];
    contents[i] = source_.read(manifest.path, limits::manifest_file_bytes);
    if (std::ssize(contents[i]) < manifest.length)
      fail_damaged(manifest.path, fmt::format("it has {} of its {} bytes", contents[i].size(), manifest.length));
    iceberg::read_manifest(contents[i], manifest, {}, [&](const iceberg::ManifestEntry& entry) {
      if (entry.is_live() && is_new(entry.file.path)) note(entry.file, found);
    });
  });

  // The largest first, so that none is left to run alone at the end. The deletes, which take another program, go along.
  std::ranges::sort(found.plain, std::greater{}, &SourceFile::size);
  std::vector<iceberg::ContentFile> rewritten;
  for_each_parallel(found.plain.size() + 1, copy_threads, [&](std::size_t i) {
    if (i > 0) return copy_plain(found.plain[i - 1]);
    rewritten = copy_delete_files(source_, target_, table, relocation_, found.with_paths);
  });
  for (std::size_t i = 0; i < rewritten.size(); ++i) {
    count(1, rewritten[i].size_bytes);
    rewritten_.emplace(found.with_paths[i].uri, std::move(rewritten[i]));
  }

  const auto find_rewritten = [&](std::string_view uri) {
    const auto known = rewritten_.find(uri);
    return known != rewritten_.end() ? &known->second : nullptr;
  };
  for_each_parallel(manifests.size(), copy_threads, [&](std::size_t i) {
    const std::string& uri = manifests[i].path;
    const std::string bytes =
        naming(uri, [&] { return iceberg::relocate_manifest(contents[i], relocation_, find_rewritten); });
    manifest_lengths_.at(uri) = std::ssize(bytes);
    write(uri, bytes);
  });
}

void TableCopy::note(const iceberg::ContentFile& file, Found& found) {
  if (file.key_metadata) refuse("The file {} is encrypted", file.path);
  const std::scoped_lock lock(mutex_);
  found_bytes_ += file.size_bytes;
  (file.content == iceberg::FileContent::position_deletes ? found.with_paths : found.plain)
      .push_back({file.path, to_lower(file.format), file.size_bytes, file.record_count});
}

void TableCopy::copy_list(const std::string& uri) {
  if (uri.empty() || !is_new(uri)) return;
  const std::string bytes = source_.read(uri, limits::manifest_file_bytes);
  const auto length_of = [&](std::string_view manifest) { return manifest_lengths_.at(std::string(manifest)); };
  write(uri, naming(uri, [&] { return iceberg::relocate_manifest_list(bytes, relocation_, length_of); }));
}

void TableCopy::copy_plain(const SourceFile& file) {
  const std::string uri = relocation_(file.uri);
  if (resumes_ && target_.size_of(uri) == file.size) {
    count(1, file.size);
    const std::scoped_lock lock(mutex_);
    ++tally_.resumed_files;
    return;
  }
  std::int64_t counted = 0;
  target_.with_retries([&] {
    count(0, -std::exchange(counted, 0));
    target_.write(uri, file.size, [&, stream = read_checked(source_, file)] {
      const std::string_view piece = stream();
      counted += std::ssize(piece);
      count(0, std::ssize(piece));
      return piece;
    });
  });
  count(1, 0);
}

void TableCopy::write(const std::string& old_uri, std::string_view bytes) {
  target_.write(relocation_(old_uri), bytes);
  count(1, std::ssize(bytes));
}

bool TableCopy::is_new(std::string_view uri) {
  std::array<char, 16> name{};
  digest(Algorithm::sha256, uri).copy(name.data(), name.size());
  const std::scoped_lock lock(mutex_);
  return seen_.insert(name).second;
}

void TableCopy::count(std::int64_t files, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  tally_.files += files;
  tally_.bytes += bytes;
  progress_(tally_.bytes, std::max({tally_.bytes, found_bytes_, expected_bytes_}));
}

}  // namespace nilas::migration
