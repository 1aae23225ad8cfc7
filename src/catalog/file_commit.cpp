#include "catalog/file_commit.h"

#include "access/grants.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/lifecycle.h"
#include "catalog/location.h"
#include "catalog/objects.h"
#include "catalog/register.h"
#include "catalog/space.h"
#include "catalog/table_change.h"
#include "catalog/warehouse/paths.h"
#include "catalog/warehouse/versions.h"
#include "iceberg/difference.h"

namespace nilas::catalog {
namespace {

std::vector<iceberg::TableUpdate> authorize_changes(Catalog& catalog, const access::Caller& caller, const Entry& entry,
                                                    const MetadataFile& file) {
  const bool compares = entry.kind == EntryKind::table && !entry.metadata_path.empty();
  std::vector<iceberg::TableUpdate> changes =
      compares ? iceberg::summarize_changes(load(catalog, entry).metadata->table(), file.table())
               : std::vector<iceberg::TableUpdate>{iceberg::SetProperties{}};
  caller.require(privileges_for(changes), entry.resource());
  return changes;
}

FileCommit create_first_version(Catalog& catalog, const access::Origin& origin, const Bucket& bucket,
                                const std::string& prefix, const MetadataPtr& file) {
  const std::string& location = file->table().location;
  const std::optional<Location> place = parse_location(location);
  if (!place || place->bucket != bucket.name || place->key != prefix) {
    refuse(
        "The metadata gives the location {}, but it lies in s3://{}/{}. To bring in a table from elsewhere, use 'nilas "
        "table import'.",
        location, bucket.name, prefix);
  }
  const EntryName name = name_at(bucket.name, prefix);
  const Namespace space = ensure_namespace(catalog, origin, bucket, name.levels);
  return commit_file(catalog, origin,
                     reservation_at(catalog, *origin.caller, EntryKind::table, space, name.name, location), file);
}

/// A client that is refused a repeat of its own commit would make it again.
FileCommit repeat_of(Catalog& catalog, const access::Caller& caller, const Entry& table, std::int64_t version,
                     const std::string& text) {
  caller.require({access::Privilege::select, access::Privilege::update}, table.resource());
  const std::optional<Object> taken = find_object(catalog, table, version_path(version));
  if (!taken || storage::read_content(catalog.objects, taken->key, taken->content) != text) {
    fail(ErrorKind::already_exists, "Version {} of {} already exists: another writer has committed first", version,
         table.name.dotted());
  }
  return {load(catalog, table)};
}

std::optional<Entry> table_at(Catalog& catalog, const Bucket& bucket, const std::string& prefix) {
  std::optional<Entry> table = find_owner(catalog, bucket.name, prefix);
  if (!table || table->state == EntryState::staged) return std::nullopt;
  if (table->prefix != prefix || table->kind != EntryKind::table || table->state != EntryState::live) {
    refuse("s3://{}/{} lies in the location of {}, which takes no such commit", bucket.name, prefix,
           table->name.spelled());
  }
  return table;
}

}  // namespace

Entry reservation_at(Catalog& catalog, const access::Caller& creator, EntryKind kind, const Namespace& space,
                     std::string name, std::string_view location) {
  creator.require({create_privilege(kind)}, space.resource());
  Entry fresh = new_entry(catalog, kind, space, name, creator, location);
  std::optional<Entry> staged = find_owner(catalog, space.bucket, fresh.prefix);
  if (!staged || staged->state != EntryState::staged || staged->prefix != fresh.prefix) return fresh;
  // The files that were sent to the location since it was staged are its own.
  require_file_access(creator, access::Privilege::update, *staged);
  staged->move_to(space, std::move(name));
  std::tie(staged->kind, staged->scheme) = std::tie(kind, fresh.scheme);
  return std::move(*staged);
}

FileCommit commit_file(Catalog& catalog, const access::Origin& origin, const Entry& seen, const MetadataPtr& file) {
  if (!origin.caller->scope.table_id.empty())
    fail(ErrorKind::forbidden, "This temporary credential is for a table's files, and cannot commit");
  require_room_for_commit(catalog);
  const bool creates = seen.revision == 0 || seen.state == EntryState::staged;
  FileCommit commit;
  until_published([&] {
    Entry entry = creates ? seen : catalog.store.read([&](sql::Session& session) { return reread(session, seen); });
    const bool overtaken = creates ? find_entry_by_id(catalog, seen.id).value_or(Entry{}).revision != seen.revision
                                   : entry.metadata_path != seen.metadata_path;
    if (overtaken) fail(ErrorKind::commit_failed, "The table {} has changed since it was read", seen.name.dotted());
    if (creates) {
      catalog.store.read([&](sql::Session& session) { check_name_is_free(session, entry); });
      entry.state = EntryState::live;
    } else {
      commit.changes = authorize_changes(catalog, *origin.caller, entry, *file);
    }
    Draft draft = draft_from_file(catalog, entry, file);
    const bool published = publish(catalog, {&draft, 1}, [&](sql::Session& session) {
      if (creates) access::grant_to_creator(session, *origin.caller, entry.resource(), access::entry_editor);
      origin.record(session, entry.id);
    });
    commit.result = {std::move(draft.entry), std::move(draft.metadata)};
    return published;
  });
  return commit;
}

FileCommit commit_version(Catalog& catalog, const access::Origin& origin, const Bucket& bucket,
                          const std::string& prefix, std::int64_t version, std::string text) {
  const auto file = std::make_shared<const MetadataFile>("", std::move(text));
  std::optional<Entry> table = table_at(catalog, bucket, prefix);
  if (!table && version != 1) {
    refuse(
        "Version {} cannot be committed at s3://{}/{}: there is no table, or it has been dropped. To bring in a table "
        "from elsewhere, use 'nilas table import'.",
        version, bucket.name, prefix);
  }
  if (table && version > table->metadata_version + 1) {
    refuse("Version {} cannot be committed to {}, whose next version is {}", version, table->name.dotted(),
           table->metadata_version + 1);
  }
  if (table && version <= table->metadata_version)
    return repeat_of(catalog, *origin.caller, *table, version, file->text());
  try {
    if (!table) return create_first_version(catalog, origin, bucket, prefix, file);
    const TableTurn turn(catalog, table->id);
    return commit_file(catalog, origin, *table, file);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::state_unknown) throw;
    // Whatever stopped it, the version may be taken by now, even by an earlier try of the same request.
    table = table_at(catalog, bucket, prefix);
    if (!table || table->metadata_version < version) throw;
    return repeat_of(catalog, *origin.caller, *table, version, file->text());
  }
}

}  // namespace nilas::catalog
