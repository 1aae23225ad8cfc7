#include "catalog/records.h"

#include "base/error.h"
#include "base/log.h"
#include "catalog/entry_rows.h"

namespace nilas::catalog {
namespace {

std::string record_text(const Entry& entry) {
  return to_text(json::object{{"id", entry.id},
                              {"kind", name_of(entry.kind)},
                              {"state", name_of(entry.state)},
                              {"bucket", entry.name.bucket},
                              {"namespace", to_json(entry.name.levels)},
                              {"name", entry.name.name},
                              {"location", entry.location()},
                              {"metadata-path", entry.metadata_path},
                              {"next-metadata-version", entry.metadata_version},
                              {"updated-ms", entry.updated_ms}}) +
         '\n';
}

bool is_stale(Catalog& catalog, std::string_view entry_id) {
  return catalog.store.read([&](sql::Session& session) {
    return session.exists("SELECT 1 FROM stale_records WHERE entry = ?1", {entry_id});
  });
}

void write_record(Catalog& catalog, const std::string& entry_id) {
  const NamedLock lock(catalog, entry_id);
  const std::optional<Entry> entry = find_entry_by_id(catalog, entry_id);
  if (!entry) return;
  const std::unique_ptr<storage::StagedObject> object = catalog.objects.stage();
  object->append(record_text(*entry));
  object->publish(record_key(*entry));
  catalog.store.write(
      [&](sql::Session& session) {
        session.execute("DELETE FROM stale_records WHERE entry = ?1 AND revision <= ?2", {entry_id, entry->revision});
      },
      storage::Durability::lazy);
}

}  // namespace

storage::ObjectKey record_key(const Entry& entry) {
  return {entry.name.bucket, entry.id + ".json"};
}

void mark_record_stale(sql::Session& session, const Entry& entry) {
  if (entry.state == EntryState::staged || entry.state == EntryState::condemned) return;
  session.execute("INSERT INTO stale_records VALUES (?1, ?2) ON CONFLICT (entry) DO UPDATE SET revision = ?2",
                  {entry.id, entry.revision});
}

void refresh_record(Catalog& catalog, const std::string& entry_id) {
  try {
    if (is_stale(catalog, entry_id)) write_record(catalog, entry_id);
  } catch (const Error& error) {
    log::at(log::Level::warning, "The record of table {} will be written later. {}", entry_id, error.what());
  }
}

void refresh_all_records(Catalog& catalog) {
  const std::vector<std::string> ids = catalog.store.read(
      [](sql::Session& session) { return session.all("SELECT entry FROM stale_records", {}, &sql::Row::text); });
  for (const std::string& id : ids) refresh_record(catalog, id);
}

}  // namespace nilas::catalog
