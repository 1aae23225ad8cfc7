#include "catalog/register.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/added_files.h"
#include "catalog/entry_rows.h"
#include "catalog/location.h"
#include "catalog/publish.h"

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

Draft draft_pointing_to(Catalog& catalog, const Entry& entry, std::string_view uri) {
  Draft draft{.entry = entry, .metadata = read_metadata(catalog, entry, uri)};
  const MetadataPtr before = entry.metadata_path.empty() ? nullptr : load(catalog, entry).metadata;
  if (entry.kind == EntryKind::view) {
    check_belongs(entry, draft.metadata->view(), before ? &before->view() : nullptr);
  } else {
    const iceberg::TableMetadata* base = before ? &before->table() : nullptr;
    check_belongs(entry, draft.metadata->table(), base);
    draft.needed_paths = added_files(catalog, entry, base, draft.metadata->table());
  }
  draft.needed_paths.push_back(draft.metadata->path());
  return draft;
}

/// `adjust` sees the row as it is now, and may change its name or throw.
Loaded repoint(Catalog& catalog, const access::Origin& origin, const Entry& seen, std::string_view uri,
               const std::function<void(Entry&)>& adjust) {
  const TableTurn turn(catalog, seen.id);
  Draft draft;
  until_published([&] {
    Entry entry = catalog.store.read([&](sql::Session& session) { return reread(session, seen); });
    adjust(entry);
    draft = draft_pointing_to(catalog, entry, uri);
    return publish(catalog, {&draft, 1}, [&](sql::Session& session) { origin.record(session, seen.id); });
  });
  return {std::move(draft.entry), std::move(draft.metadata)};
}

}  // namespace

Entry registration_target(Catalog& catalog, EntryKind kind, const EntryName& name, std::string_view uri,
                          bool overwrite) {
  const std::optional<Entry> named = find_entry(catalog, name);
  if (named && (!overwrite || named->kind != kind)) {
    catalog.store.read([&](sql::Session& session) { check_name_is_free(session, {.kind = kind, .name = name}); });
  }
  const std::optional<Location> place = parse_location(uri);
  std::optional<Entry> owner =
      place && place->bucket == name.bucket ? find_owner(catalog, place->bucket, place->key) : std::nullopt;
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
