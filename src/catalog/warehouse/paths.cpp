#include "catalog/warehouse/paths.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"
#include "catalog/location.h"
#include "catalog/warehouse/loose_files.h"
#include "iceberg/table_metadata.h"

namespace nilas::catalog {
namespace {

/// The one spelling that Hadoop and the REST clients all know without further settings.
constexpr std::string_view common_scheme = "s3a";
/// Hive ends the name of a database's folder so.
constexpr std::string_view database_suffix = ".db";

/// Some clients take these for the start of an address's query or fragment, or for an escape.
bool is_folder_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && name.find_first_of("/?#%:") == std::string_view::npos;
}

/// The folders on the way to `key`, from the warehouse folder down.
Levels folders_in_warehouse(std::string_view key) {
  if (!key.starts_with(warehouse_folder)) return {};
  Levels folders = std::ranges::to<Levels>(split(key.substr(warehouse_folder.size()), '/'));
  if (!folders.empty()) folders.pop_back();
  return folders;
}

Levels as_namespace(Levels folders) {
  if (!folders.empty() && folders.front().ends_with(database_suffix))
    folders.front().resize(folders.front().size() - database_suffix.size());
  return folders;
}

bool is_namespace_folder(sql::Session& session, std::string_view bucket, const std::string& prefix) {
  const std::string folder = prefix + '/';
  return folder == warehouse_folder || find_namespace(session, bucket, as_namespace(folders_in_warehouse(folder)));
}

void set_location(Entry& entry, const Location& place) {
  entry.scheme = place.scheme;
  entry.prefix = iceberg::without_trailing_slashes(std::string(place.key));
}

/// A renamed table may still lie where a new one of its old name would.
void choose_location(Catalog& catalog, const Namespace& space, Entry& entry) {
  const std::string parent = location_of(space, properties_of(catalog, space));
  set_location(entry, *parse_location(parent + '/' + entry.name.name));
  const auto is_free = [&](sql::Session& session) {
    const std::optional<Entry> other = find_overlapping(session, space.bucket, entry.prefix);
    const bool is_retry = other && other->state == EntryState::staged && other->prefix == entry.prefix;
    return (!other || is_retry) && !is_namespace_folder(session, space.bucket, entry.prefix);
  };
  if (is_folder_name(entry.name.name) && entry.prefix.size() <= limits::location_bytes && catalog.store.read(is_free))
    return;
  set_location(entry, *parse_location(parent + '/' + entry.id));
}

void check_location(Catalog& catalog, const Entry& entry) {
  const std::vector<std::string_view> folders = split(entry.prefix, '/');
  const auto is_odd = [](std::string_view name) { return name.empty() || name == "." || name == ".."; };
  if (entry.prefix.empty() || std::ranges::any_of(folders, is_odd) || entry.prefix.size() > limits::location_bytes) {
    refuse(
        "{} cannot be a location: it must be a folder of the bucket, of {} bytes at most, with no empty, '.' or '..' "
        "part",
        entry.location(), limits::location_bytes);
  }
  if (catalog.store.read(
          [&](sql::Session& session) { return is_namespace_folder(session, entry.name.bucket, entry.prefix); })) {
    refuse("{} cannot be a {}'s location: it is the folder of other tables", entry.location(), name_of(entry.kind));
  }
}

}  // namespace

std::optional<std::string> folder_of(const Levels& levels) {
  if (!std::ranges::all_of(levels, is_folder_name) || as_namespace(levels) != levels) return std::nullopt;
  std::string folder = fmt::format("{}{}/", warehouse_folder, join(levels, "/"));
  return folder.size() <= limits::location_bytes / 2 ? std::optional(std::move(folder)) : std::nullopt;
}

std::optional<Levels> levels_at(std::string_view folder) {
  Levels levels = folders_in_warehouse(folder);
  return !levels.empty() && folder_of(levels) == folder ? std::optional(std::move(levels)) : std::nullopt;
}

EntryName name_at(std::string_view bucket, std::string_view prefix) {
  const std::vector<std::string_view> folders = split(prefix, '/');
  Levels levels = folders_in_warehouse(prefix);
  if (!prefix.starts_with(warehouse_folder) && folders.size() > 1) levels.emplace_back(folders[folders.size() - 2]);
  return {std::string(bucket), levels.empty() ? Levels{"default"} : as_namespace(std::move(levels)),
          std::string(folders.empty() ? "" : folders.back())};
}

access::Resource container_of(Catalog& catalog, const Bucket& bucket, std::string_view key) {
  const Levels levels = as_namespace(folders_in_warehouse(key));
  return catalog.store.read([&](sql::Session& session) {
    access::Resource container = bucket.resource();
    for (auto end = levels.begin(); end != levels.end();) {
      const std::optional<Namespace> space = find_namespace(session, bucket.name, {levels.begin(), ++end});
      if (!space) break;
      container = space->resource();
    }
    return container;
  });
}

std::string location_of(const Namespace& space, const StringMap& properties) {
  const auto chosen = properties.find("location");
  const std::optional<Location> place = chosen == properties.end() ? std::nullopt : parse_location(chosen->second);
  if (place && place->bucket == space.bucket) return iceberg::without_trailing_slashes(chosen->second);
  const std::string folder = folder_of(space.levels).value_or(fmt::format("{}{}", warehouse_folder, space.id));
  return iceberg::without_trailing_slashes(fmt::format("{}://{}/{}", common_scheme, space.bucket, folder));
}

Entry new_entry(Catalog& catalog, EntryKind kind, const Namespace& space, std::string name,
                const access::Caller& creator, std::string_view wanted) {
  Entry entry = Entry::make(kind, space, std::move(name), creator);
  const Bucket bucket = get_bucket(catalog, space.bucket);
  if (bucket.kind != BucketKind::warehouse) return entry;

  const std::optional<Location> place = parse_location(wanted);
  place && place->bucket == bucket.name ? set_location(entry, *place) : choose_location(catalog, space, entry);
  check_location(catalog, entry);
  const access::Resource container = container_of(catalog, bucket, entry.prefix);
  if (!entry.prefix.starts_with(fmt::format("{}{}/", warehouse_folder, space.id)))
    creator.require({create_privilege(kind)}, container);
  // The table's grants will govern them.
  if (has_loose_files_of_others(catalog, entry, creator.user_id))
    creator.require({access::Privilege::select, access::Privilege::update}, container);
  return entry;
}

}  // namespace nilas::catalog
