#include "recovery/mirror.h"

#include <algorithm>
#include <list>

#include <fmt/format.h>

#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/records.h"
#include "recovery/inventory.h"
#include "storage/local_object_store.h"
#include "storage/sqlite_store.h"

namespace nilas::recovery {
namespace {

constexpr int most_passes = 20;

/// A catalog store whose files are looked for in the target.
struct Snapshot {
  Snapshot(const std::string& file, storage::ObjectStore& objects) : store(file), catalog{store, objects} {}

  storage::SqliteStore store;
  catalog::Catalog catalog;
};

/// Copies the files of one snapshot.
class Pass {
 public:
  /// The target has, whole, those files of the `earlier` snapshots that are there at all.
  Pass(catalog::Catalog& source, catalog::Catalog& snapshot, std::list<Snapshot>& earlier, Mirrored& result)
      : source_(source), snapshot_(snapshot), earlier_(earlier), result_(result) {}

  /// False when the source has freed a file that the snapshot needs.
  bool run(const Progress& progress) {
    result_ = {.copied_files = result_.copied_files, .copied_bytes = result_.copied_bytes};
    const std::int64_t total = total_bytes(snapshot_);
    bool whole = true;
    each_entry(snapshot_, "", [&](const catalog::Entry& entry) {
      std::vector<std::string> freed;
      each_file(snapshot_, entry, "", [&](const std::string& path, const storage::Content& content) {
        progress(result_.bytes, total);
        if (!is_there(entry, path, content) && !copy(entry, path, content)) freed.push_back(path);
        ++result_.files;
        result_.bytes += content.size;
        return true;
      });
      if (entry.state != catalog::EntryState::loose) ++result_.tables;
      if (!freed.empty() && !does_without(entry, freed)) whole = false;
      return true;
    });
    return whole;
  }

 private:
  bool is_there(const catalog::Entry& entry, const std::string& path, const storage::Content& content) {
    if (!snapshot_.objects.open(entry.key(path))) return false;
    const auto vouches = [&](Snapshot& other) { return still_has(other.catalog, entry, path, content); };
    return std::ranges::any_of(earlier_, vouches) || !read_verified(snapshot_.objects, entry.key(path), content);
  }

  /// False when the source has freed the file.
  bool copy(const catalog::Entry& entry, const std::string& path, const storage::Content& content) {
    // A read that fails once must not cost the copy a file.
    const std::optional<std::string> problem =
        try_copy(entry.key(path), content).and_then([&](const auto&) { return try_copy(entry.key(path), content); });
    if (!problem) return true;
    if (!still_has(source_, entry, path, content)) return false;
    result_.damage.push_back({entry.name.spelled(), *problem});
    return true;
  }

  /// Gives what is wrong with the source's file, if anything.
  std::optional<std::string> try_copy(const storage::ObjectKey& key, const storage::Content& content) {
    if (std::optional<std::string> problem = copy_verified(source_.objects, snapshot_.objects, key, content))
      return problem;
    ++result_.copied_files;
    result_.copied_bytes += content.size;
    return std::nullopt;
  }

  /// Takes the files out of the snapshot, and says whether the table is whole all the same.
  bool does_without(const catalog::Entry& entry, std::span<const std::string> paths) {
    snapshot_.store.write([&](sql::Session& session) {
      for (const std::string& path : paths) {
        session.execute("DELETE FROM objects WHERE owner = ?1 AND path = ?2", {entry.id, path});
      }
    });
    try {
      check_references(snapshot_, entry);
      return true;
    } catch (const Error& error) {
      // A damaged table stays so however often it is copied.
      return error.kind() == ErrorKind::corrupt && !result_.damage.empty();
    }
  }

  catalog::Catalog& source_;
  catalog::Catalog& snapshot_;
  std::list<Snapshot>& earlier_;
  Mirrored& result_;
};

/// Gives the name of a snapshot, in the target, all of whose files are there.
std::string copy_one_moment(catalog::Catalog& source, const storage::DataDirectory& target,
                            storage::ObjectStore& objects, Mirrored& result, const Progress& progress) {
  std::list<Snapshot> earlier;
  if (target.has_catalog()) earlier.emplace_back(target.catalog_file(), objects);
  for (int pass = 0; pass < most_passes; ++pass) {
    std::string name = fmt::format("{}-{}", storage::draft_catalog_name, pass);
    const std::string file = target.folder().path() + '/' + name;
    source.store.copy_to(file);
    std::list<Snapshot> latest;
    Snapshot& snapshot = latest.emplace_back(file, objects);
    // No client will finish these with the copy.
    snapshot.store.write(
        [](sql::Session& session) { session.execute_script("DELETE FROM parts; DELETE FROM uploads"); });
    if (Pass(source, snapshot.catalog, earlier, result).run(progress)) {
      snapshot.store.empty_log();
      return name;
    }
    earlier.splice(earlier.begin(), latest);
  }
  fail(ErrorKind::overloaded, "Tables were freed faster than they could be copied, {} times over. Try again.",
       most_passes);
}

void remove_unlisted_files(catalog::Catalog& copy, const catalog::Entry& entry) {
  std::vector<std::string> unlisted;
  copy.objects.walk(entry.folder(), [&](storage::ListedObject file) {
    if (!catalog::find_object(copy, entry, file.path)) unlisted.push_back(std::move(file.path));
  });
  copy.objects.remove_many(entry.folder(), unlisted);
}

void remove_what_the_source_freed(catalog::Catalog& copy) {
  each_stored_folder(copy.objects, [&](const std::string& bucket, const std::string& id) {
    const std::optional<catalog::Entry> entry = catalog::find_entry_by_id(copy, id);
    if (entry && entry->state != catalog::EntryState::condemned) {
      remove_unlisted_files(copy, *entry);
    } else {
      copy.objects.remove(catalog::record_key({.id = id, .name = {bucket}}));
      copy.objects.remove_folder(bucket + '/' + id);
    }
  });
}

}  // namespace

Mirrored mirror(catalog::Catalog& source, const storage::DataDirectory& target, const Progress& progress) {
  storage::LocalObjectStore objects(target.storage_folder());
  Mirrored result;
  target.remove_draft_catalogs();
  target.install_catalog(copy_one_moment(source, target, objects, result, progress));

  Snapshot copy(target.catalog_file(), objects);
  each_entry(copy.catalog, "", [&](const catalog::Entry& entry) {
    if (catalog::has_record(entry.state)) catalog::write_record(objects, entry);
    return true;
  });
  if (result.damage.empty()) remove_what_the_source_freed(copy.catalog);
  objects.journal().settle();
  return result;
}

}  // namespace nilas::recovery
