#include "catalog/register.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/added_files.h"
#include "catalog/entry_rows.h"
#include "catalog/location.h"
#include "catalog/objects.h"
#include "catalog/publish.h"
#include "catalog/warehouse/versions.h"

namespace nilas::catalog {
namespace {

template <typename Metadata>
void check_belongs(const Entry& entry, const Metadata& metadata, const Metadata* before) {
  if (entry.path_of(metadata.location) != "") {
    refuse("The metadata file gives the location {}, but it lies in {}", metadata.location, entry.location());
  }
  if (before != nullptr && !before->uuid.empty() && !equals_ignoring_case(before->uuid, metadata.uuid)) {
    refuse("The metadata file has the UUID {}, but this {} has {}", metadata.uuid, name_of(entry.kind), before->uuid);
  }
  check_write_paths(entry, metadata.properties);
}

/// `adjust` sees the row as it is now, and may change its name or throw.
Loaded repoint(Catalog& catalog, const access::Origin& origin, const Entry& seen, std::string_view uri,
               const std::function<void(Entry&)>& adjust) {
  const TableTurn turn(catalog, seen.id);
  Draft draft;
  until_published([&] {
    Entry entry = catalog.store.read([&](sql::Session& session) { return reread(session, seen); });
    adjust(entry);
    draft = draft_from_file(catalog, entry, read_metadata(catalog, entry, uri));
    return publish(catalog, {&draft, 1}, [&](sql::Session& session) { origin.record(session, seen.id); });
  });
  return {std::move(draft.entry), std::move(draft.metadata)};
}

/// Of the tables in the trash that lay there, the last that has the file.
std::optional<Entry> owner_of_file(Catalog& catalog, const Location& place, std::string_view uri) {
  std::optional<Entry> owner = find_owner(catalog, place.bucket, place.key);
  if (owner) return owner;
  for (Entry& dropped : find_dropped_owners(catalog, place.bucket, place.key)) {
    if (!dropped.is_in_warehouse() || find_object(catalog, dropped, *dropped.path_of(uri))) return std::move(dropped);
  }
  return std::nullopt;
}

}  // namespace

Draft draft_from_file(Catalog& catalog, const Entry& entry, MetadataPtr file) {
  Draft draft{.entry = entry, .metadata = std::move(file), .new_file = entry.is_in_warehouse()};
  const MetadataPtr before = entry.metadata_path.empty() ? nullptr : load(catalog, entry).metadata;
  const std::string path = draft.metadata->path();
  if (draft.new_file)
    draft.metadata = std::make_shared<const MetadataFile>(next_metadata_path(entry), draft.metadata->text());
  if (entry.kind == EntryKind::view) {
    check_belongs(entry, draft.metadata->view(), before ? &before->view() : nullptr);
  } else {
    const iceberg::TableMetadata* base = before ? &before->table() : nullptr;
    check_belongs(entry, draft.metadata->table(), base);
    draft.needed_paths = added_files(catalog, entry, base, draft.metadata->table());
  }
  if (!path.empty() && !(draft.new_file && shown_version(path))) draft.needed_paths.push_back(path);
  return draft;
}

Entry registration_target(Catalog& catalog, EntryKind kind, const EntryName& name, std::string_view uri,
                          bool overwrite) {
  const std::optional<Entry> named = find_entry(catalog, name);
  if (named && (!overwrite || named->kind != kind)) {
    catalog.store.read([&](sql::Session& session) { check_name_is_free(session, {.kind = kind, .name = name}); });
  }
  const std::optional<Location> place = parse_location(uri);
  std::optional<Entry> owner =
      place && place->bucket == name.bucket ? owner_of_file(catalog, *place, uri) : std::nullopt;
  const bool fits = owner && owner->kind == kind &&
                    (named ? owner->id == named->id
                           : owner->state == EntryState::dropped || owner->state == EntryState::unregistered);
  if (!fits) {
    refuse(
        "Cannot register {}. Each location has one owner, so the file must be that of a dropped or unregistered {} of "
        "the bucket {} or, with overwrite, one of this {}'s own.",
        uri, name_of(kind), name.bucket, name_of(kind));
  }
  return std::move(*owner);
}

Loaded register_entry(Catalog& catalog, const access::Origin& origin, const Entry& target, const Namespace& space,
                      const std::string& name, std::string_view uri) {
  return repoint(catalog, origin, target, uri, [&](Entry& entry) {
    entry.state = EntryState::live;
    entry.move_to(space, name);
  });
}

Loaded point_to(Catalog& catalog, const access::Origin& origin, const Entry& seen, std::string_view uri) {
  return repoint(catalog, origin, seen, uri, [&](const Entry& entry) {
    if (entry.metadata_path != seen.metadata_path) {
      fail(ErrorKind::commit_failed, "The table {} has changed since it was read", entry.name.dotted());
    }
  });
}

}  // namespace nilas::catalog
