#include "catalog/create.h"

#include "access/grants.h"
#include "base/error.h"
#include "catalog/entry_rows.h"
#include "catalog/publish.h"
#include "catalog/space.h"
#include "catalog/tags.h"
#include "catalog/warehouse/paths.h"

namespace nilas::catalog {
namespace {

iceberg::TableMetadata first_metadata(const Entry& entry, iceberg::TableDefinition definition) {
  // A writer that lost a race keeps its turn, so its usual pause of 100 ms would only hold the others up.
  definition.properties.insert({{"commit.retry.min-wait-ms", "1"}, {"commit.retry.num-retries", "12"}});
  return iceberg::new_table(definition, entry.id, entry.location(), entry.created_ms);
}

Loaded publish_new(Catalog& catalog, const access::Origin& origin, Draft draft, const StringMap& tags) {
  require_room_for_commit(catalog);
  // Spares a taken name the cost of a file; the swap checks again.
  catalog.store.read([&](sql::Session& session) { check_name_is_free(session, draft.entry); });
  const bool published = publish(catalog, {&draft, 1}, [&](sql::Session& session) {
    access::grant_to_creator(session, *origin.caller, draft.entry.resource(), access::entry_editor);
    add_tags(session, draft.entry.id, tags);
    origin.record(session, draft.entry.id);
  });
  invariant(published);
  return {std::move(draft.entry), std::move(draft.metadata)};
}

}  // namespace

Loaded create_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                    const std::optional<iceberg::TableDefinition>& definition, const StringMap& tags,
                    std::string_view location) {
  Draft draft{.entry = new_entry(catalog, EntryKind::table, space, std::move(name), *origin.caller, location)};
  if (definition) draft.write(first_metadata(draft.entry, *definition));
  return publish_new(catalog, origin, std::move(draft), tags);
}

Loaded stage_table(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::TableDefinition& definition, std::string_view location) {
  Loaded staged = describe_staged(
      new_entry(catalog, EntryKind::table, space, std::move(name), *origin.caller, location), definition);
  check_write_paths(staged.entry, definition.properties);
  staged.entry =
      stage_entry(catalog, staged.entry, [&](sql::Session& session) { origin.record(session, staged.entry.id); });
  return staged;
}

Entry stage_entry(Catalog& catalog, Entry entry, const std::function<void(sql::Session&)>& also) {
  entry.state = EntryState::staged;
  Entry stored;
  catalog.store.write([&](sql::Session& session) {
    check_name_is_free(session, entry);
    stored = entry;
    if (!store_entry(session, stored))
      fail(ErrorKind::commit_failed, "Another request is creating {}", entry.name.dotted());
    also(session);
  });
  return stored;
}

Loaded describe_staged(Entry entry, const iceberg::TableDefinition& definition) {
  auto metadata = std::make_shared<const MetadataFile>("", first_metadata(entry, definition));
  return {std::move(entry), std::move(metadata)};
}

Loaded create_view(Catalog& catalog, const access::Origin& origin, const Namespace& space, std::string name,
                   const iceberg::ViewDefinition& definition, std::string_view location) {
  Draft draft{.entry = new_entry(catalog, EntryKind::view, space, std::move(name), *origin.caller, location)};
  draft.write(iceberg::new_view(definition, draft.entry.id, draft.entry.location(), draft.entry.created_ms));
  return publish_new(catalog, origin, std::move(draft), {});
}

}  // namespace nilas::catalog
