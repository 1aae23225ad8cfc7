#include "catalog/records.h"

#include <ranges>

#include "base/error.h"
#include "base/log.h"
#include "catalog/entry_rows.h"
#include "catalog/location.h"

namespace nilas::catalog {
namespace {

/// Room for the longest names, all in escapes.
constexpr std::size_t record_bytes = 128 * limits::kib;
constexpr std::ptrdiff_t marks_per_transaction = 200;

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

std::optional<std::string> stored_text(storage::ObjectStore& objects, const Entry& entry) {
  const std::unique_ptr<storage::ObjectReader> reader = objects.open(record_key(entry));
  if (!reader) return std::nullopt;
  std::string text;
  text.resize_and_overwrite(record_bytes, [](char* /*bytes*/, std::size_t size) { return size; });
  text.resize(reader->read(0, text));
  return text;
}

void put_record(storage::ObjectStore& objects, const Entry& entry) {
  const std::unique_ptr<storage::StagedObject> object = objects.stage();
  object->append(record_text(entry));
  object->publish(record_key(entry));
}

}  // namespace

storage::ObjectKey record_key(const Entry& entry) {
  return {entry.name.bucket, entry.id + ".json"};
}

bool has_record(EntryState state) {
  return state != EntryState::staged && state != EntryState::condemned;
}

void write_record(storage::ObjectStore& objects, const Entry& entry) {
  if (stored_text(objects, entry) != record_text(entry)) put_record(objects, entry);
}

std::optional<Entry> read_record(storage::ObjectStore& objects, const std::string& bucket, const std::string& id) {
  Entry entry{.id = id, .name = {bucket}, .prefix = id};
  return stored_text(objects, entry).transform([&](const std::string& text) {
    const json::value value = parse_json(text, "The record");
    JsonFields fields(value, "the record");
    entry.kind = parse_entry_kind(fields.required<std::string>("kind"));
    entry.state = parse_entry_state(fields.required<std::string>("state"));
    check_levels(entry.name.levels = fields.required<Levels>("namespace"));
    check_name(entry.name.name = fields.required<std::string>("name"));
    const auto location = fields.required<std::string>("location");
    const std::optional<Location> place = parse_location(location);
    if (!place) refuse("{} is no location", location);
    std::tie(entry.scheme, entry.prefix) = std::tie(place->scheme, place->key);
    entry.metadata_path = fields.required<std::string>("metadata-path");
    entry.metadata_version = fields.required<std::int64_t>("next-metadata-version");
    entry.created_ms = entry.updated_ms = fields.required<std::int64_t>("updated-ms");
    return entry;
  });
}

void mark_record_stale(sql::Session& session, const Entry& entry) {
  if (has_record(entry.state))
    session.execute("INSERT INTO stale_records VALUES (?1) ON CONFLICT DO NOTHING", {entry.id});
}

std::optional<std::int64_t> refresh_record(Catalog& catalog, const std::string& entry_id) {
  try {
    const NamedLock lock(catalog, entry_id);
    const std::optional<Entry> entry = find_entry_by_id(catalog, entry_id);
    if (!entry || !has_record(entry->state)) return std::nullopt;
    put_record(catalog.objects, *entry);
    // Another server may have written a later one first.
    if (catalog.store.is_shared() && find_entry_by_id(catalog, entry_id).value_or(*entry).revision != entry->revision) {
      catalog.store.write([&](sql::Session& session) { mark_record_stale(session, *entry); });
    }
    return entry->revision;
  } catch (const Error& error) {
    log::at(log::Level::warning, "The record of table {} will be written later. {}", entry_id, error.what());
    return std::nullopt;
  }
}

void refresh_all_records(Catalog& catalog) {
  const std::vector<std::string> ids = catalog.store.read(
      [](sql::Session& session) { return session.all("SELECT entry FROM stale_records", {}, &sql::Row::text); });
  for (const auto some : std::views::chunk(ids, marks_per_transaction)) {
    std::vector<std::optional<std::int64_t>> revisions;
    for (const std::string& id : some) revisions.push_back(refresh_record(catalog, id));
    const auto clear_marks = [&](sql::Session& session) {
      for (const auto& [id, revision] : std::views::zip(some, revisions)) {
        session.execute(
            "DELETE FROM stale_records WHERE entry = (SELECT id FROM entries WHERE id = ?1 AND revision = ?2)",
            {id, revision});
      }
    };
    catalog.store.write(clear_marks, storage::Durability::lazy);
  }
}

}  // namespace nilas::catalog
