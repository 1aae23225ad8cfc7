#include "recovery/rebuild.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/metadata_file.h"
#include "catalog/records.h"
#include "catalog/warehouse/loose_files.h"
#include "catalog/warehouse/versions.h"
#include "maintenance/settings.h"
#include "recovery/inventory.h"
#include "recovery/pairing.h"
#include "storage/local_object_store.h"
#include "storage/sqlite_store.h"

namespace nilas::recovery {
namespace {

using catalog::Entry;
using catalog::EntryState;
using storage::Durability;

/// Where a table goes whose name is unknown, or taken.
constexpr const char* lost_and_found = "recovered";

struct Candidate {
  std::int64_t number = 0;
  std::int64_t stored_ms = 0;
  std::string path;

  auto operator<=>(const Candidate&) const = default;
};

/// How many commits came before that of a metadata file. Only the server can name a version file, while the Hive
/// clients of a warehouse bucket name theirs as it does elsewhere.
std::optional<std::int64_t> number_of(const Entry& entry, std::string_view path) {
  if (entry.is_in_warehouse() && entry.kind == catalog::EntryKind::table)
    return catalog::stored_version(path).transform([](std::int64_t version) { return version - 1; });
  constexpr std::string_view folder = "metadata/";
  if (!path.starts_with(folder) || !path.ends_with(".metadata.json")) return std::nullopt;
  const auto number = parse_integer(path.substr(folder.size(), path.find('-') - folder.size()));
  return number >= 0 && number < INT32_MAX ? number : std::nullopt;
}

class Rebuilder {
 public:
  Rebuilder(catalog::Catalog& catalog, const Progress& progress) : catalog_(catalog), progress_(progress) {}

  Rebuilt run() && {
    std::vector<Entry> entries;
    each_stored_folder(catalog_.objects, [&](const std::string& bucket, const std::string& id) {
      entries.push_back(recorded(bucket, id));
      catalog_.objects.walk(entries.back().folder(), [&](const storage::ListedObject& file) { total_ += file.size; });
    });
    // Of two records with one name, the older was about to be replaced.
    std::ranges::sort(entries, std::greater{}, &Entry::updated_ms);
    for (Entry& entry : entries) restore(std::move(entry));
    return std::move(result_);
  }

 private:
  /// A staged entry stands for one with no record.
  Entry recorded(const std::string& bucket, const std::string& id) {
    Entry unknown{.id = id, .state = EntryState::staged, .name = {bucket, {lost_and_found}, id}, .prefix = id};
    unknown.created_ms = now_ms();
    try {
      return catalog::read_record(catalog_.objects, bucket, id).value_or(unknown);
    } catch (const Error& error) {
      result_.problems.push_back({unknown.name.spelled(), fmt::format("{}/{}.json: {}", bucket, id, error.what())});
      return unknown;
    }
  }

  void restore(Entry entry) {
    const std::vector<Candidate> candidates = index_files(entry);
    const std::string proven = entry.metadata_path;
    const std::vector<std::string> passed_over = choose_metadata(entry, candidates);
    if (!candidates.empty()) entry.metadata_version = std::max(entry.metadata_version, candidates.front().number + 1);
    const std::optional<std::string> renamed = choose_name(entry);
    store(entry);

    forget_lost_versions(entry, candidates);

    const std::string name = entry.name.spelled();
    if (renamed) result_.problems.push_back({name, *renamed});
    for (const std::string& problem : passed_over) result_.problems.push_back({name, problem});
    if (entry.metadata_path == proven) return;
    result_.unproven.push_back(
        {name,
         fmt::format("Nothing proves that the commit of {} was acknowledged.{}", entry.metadata_location(),
                     proven.empty() ? "" : fmt::format(" The last proven one is {}/{}.", entry.location(), proven))});
  }

  /// Gives each file a row. Returns the metadata files that are newer than the record, the newest first.
  std::vector<Candidate> index_files(const Entry& entry) {
    std::vector<Candidate> candidates;
    catalog_.objects.walk(entry.folder(), [&](const storage::ListedObject& file) {
      progress_(result_.bytes, total_);
      const storage::Content content = storage::describe_content(catalog_.objects, entry.key(file.path));
      const auto role =
          entry.shown_path(file.path) == file.path ? catalog::ObjectRole::upload : catalog::ObjectRole::metadata;
      catalog_.store.write(
          [&](sql::Session& session) { catalog::insert_object(session, entry, file.path, content, role); },
          Durability::lazy);
      ++result_.files;
      result_.bytes += file.size;
      if (const auto number = number_of(entry, file.path); number >= entry.metadata_version) {
        candidates.push_back({*number, file.stored_ms, file.path});
      }
    });
    std::ranges::sort(candidates, std::greater{});
    return candidates;
  }

  /// Points the entry at the newest metadata that is whole, else at that of its record. Returns what was wrong.
  std::vector<std::string> choose_metadata(Entry& entry, std::vector<Candidate> candidates) {
    candidates.push_back({.path = entry.metadata_path});
    std::vector<std::string> problems;
    for (const Candidate& candidate : candidates) {
      entry.metadata_path = candidate.path;
      try {
        if (entry.state == EntryState::staged && !candidate.path.empty()) entry.kind = kind_of(entry);
        check_references(catalog_, entry);
        break;
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::invalid) throw;
        problems.push_back(fmt::format("{} is not whole. {}", entry.metadata_location(), error.what()));
      }
    }
    return problems;
  }

  /// A version's number must lead to one file, and the next commit must have the next number.
  void forget_lost_versions(const Entry& entry, std::span<const Candidate> candidates) {
    const std::optional<std::int64_t> current =
        entry.is_in_warehouse() ? catalog::stored_version(entry.metadata_path) : std::nullopt;
    if (!current) return;
    catalog_.store.write(
        [&](sql::Session& session) {
          session.execute("UPDATE entries SET metadata_version = ?2 WHERE id = ?1", {entry.id, *current});
          for (const Candidate& lost : candidates) {
            if (lost.number + 1 >= *current && lost.path != entry.metadata_path)
              session.execute("UPDATE objects SET state = 'deleted', role = 'upload' WHERE owner = ?1 AND path = ?2",
                              {entry.id, lost.path});
          }
        },
        Durability::lazy);
  }

  catalog::EntryKind kind_of(const Entry& entry) {
    const catalog::MetadataPtr file = catalog::read_metadata(catalog_, entry, entry.metadata_location());
    const json::value metadata = parse_json(file->text(), file->path());
    const bool is_view = JsonFields(metadata, file->path()).find("view-uuid") != nullptr;
    return is_view ? catalog::EntryKind::view : catalog::EntryKind::table;
  }

  /// Says why, when the entry cannot have the name of its record.
  std::optional<std::string> choose_name(Entry& entry) {
    if (entry.state == EntryState::staged) {
      entry.state = entry.metadata_path.empty() ? EntryState::unregistered : EntryState::live;
      return entry.metadata_path.empty()
                 ? fmt::format("{} holds no table; 'nilas trash list' shows it.", entry.folder())
                 : "It had no record that could be read, so its name is lost.";
    }
    const auto is_held = [&](sql::Session& session) {
      return catalog::find_overlapping(session, entry.name.bucket, entry.prefix).has_value();
    };
    if ((entry.state == EntryState::live || entry.state == EntryState::unregistered) && catalog_.store.read(is_held)) {
      entry.state = EntryState::dropped;
      return fmt::format("A newer table lies at {}, so it is in the trash.", entry.location());
    }
    if (entry.state != EntryState::live || !catalog::find_entry(catalog_, entry.name)) return std::nullopt;
    const catalog::EntryName taken = std::exchange(entry.name, {entry.name.bucket, {lost_and_found}, entry.id});
    return fmt::format("It was called {}, as a newer table is. It may have been dropped or renamed.", taken.spelled());
  }

  void store(Entry& entry) {
    const catalog::EntryName& name = entry.name;
    std::optional<catalog::Bucket> bucket = catalog::find_bucket(catalog_, name.bucket);
    if (!bucket) {
      bucket = catalog::create_bucket(catalog_, {}, name.bucket);
      maintenance::change_settings(catalog_, {}, *bucket, [](maintenance::BucketSettings& set) { set.sweep = false; });
    }
    auto space = catalog_.store.read(
        [&](sql::Session& session) { return catalog::find_namespace(session, name.bucket, name.levels); });
    if (!space && entry.state == EntryState::live) space = create_namespace(catalog_, {}, *bucket, name.levels, {});
    entry.lineage = space ? space->lineage : bucket->id;
    catalog_.store.write(
        [&](sql::Session& session) {
          invariant(catalog::store_entry(session, entry));
          entry.state == EntryState::loose ? catalog::reopen_warehouse(session, entry)
                                           : maintenance::switch_off_expiry(session, entry.id);
        },
        Durability::lazy);
    if (entry.state != EntryState::loose) ++result_.tables;
  }

  catalog::Catalog& catalog_;
  const Progress& progress_;
  std::int64_t total_ = 0;
  Rebuilt result_;
};

}  // namespace

Rebuilt rebuild(const storage::DataDirectory& data, const Progress& progress, storage::ObjectStore* service) {
  if (data.has_catalog()) {
    refuse(
        "{0} is there, and holds users and grants that a rebuild cannot find. If it is damaged, move {0}* away first.",
        data.catalog_file());
  }
  data.remove_draft_catalogs();
  std::optional<storage::LocalObjectStore> disk;
  storage::ObjectStore& objects = service != nullptr ? *service : disk.emplace(data.storage_folder());
  Rebuilt result;
  {
    storage::SqliteStore store(data.folder().path() + '/' + storage::draft_catalog_name);
    catalog::Catalog catalog{store, objects};
    result = Rebuilder(catalog, progress).run();
    adopt_objects(store, objects);
    store.empty_log();
  }
  data.install_catalog(storage::draft_catalog_name);
  return result;
}

}  // namespace nilas::recovery
