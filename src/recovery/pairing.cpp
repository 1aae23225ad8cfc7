#include "recovery/pairing.h"

#include "base/error.h"
#include "base/ids.h"
#include "storage/leases.h"

namespace nilas::recovery {
namespace {

constexpr std::string_view mark_lease = "storage";
constexpr std::int64_t mark_lasts_ms = INT64_MAX / 2;

storage::ObjectKey mark_key() {
  return {".nilas", "installation.id"};
}

std::optional<std::string> mark_of(storage::ObjectStore& objects) {
  const std::unique_ptr<storage::ObjectReader> reader = objects.open(mark_key());
  if (!reader) return std::nullopt;
  std::string mark(random_uuid().size(), ' ');
  mark.resize(reader->read(0, mark));
  return mark;
}

std::string put_mark(storage::ObjectStore& objects, std::string mark) {
  const std::unique_ptr<storage::StagedObject> object = objects.stage();
  object->append(mark);
  object->publish(mark_key());
  return mark;
}

/// It takes `proposed` if it has none yet.
std::string mark_of(storage::CatalogStore& store, const std::string& proposed) {
  std::string mark;
  store.write([&](sql::Session& session) {
    mark = storage::lease_holder(session, mark_lease).value_or(proposed);
    storage::put_lease(session, mark_lease, mark, mark_lasts_ms);
  });
  return mark;
}

[[noreturn]] void fail_anothers() {
  refuse(
      "The storage belongs to another catalog store. Give the --catalog and --storage that were used together, or a "
      "new prefix; several servers need both. If its catalog store is lost, run 'nilas data rebuild'.");
}

}  // namespace

void check_pair(storage::CatalogStore& store, storage::ObjectStore& objects) {
  if (!objects.is_remote()) {
    // A disk is one server's, so its mark comes first and no second disk can get the same.
    const std::string mark =
        mark_of(objects).or_else([&] { return std::optional(put_mark(objects, random_uuid())); }).value();
    if (mark_of(store, mark) != mark) fail_anothers();
    return;
  }
  const bool has_tables =
      store.read([](sql::Session& session) { return session.exists("SELECT 1 FROM entries LIMIT 1"); });
  if (has_tables && !mark_of(objects))
    refuse("The storage has none of the catalog store's files. Give the --storage that it was used with.");
  claim_objects(store, objects);
}

void adopt_objects(storage::CatalogStore& store, storage::ObjectStore& objects) {
  if (const std::optional<std::string> mark = mark_of(objects)) mark_of(store, *mark);
}

void claim_objects(storage::CatalogStore& store, storage::ObjectStore& objects) {
  const std::optional<std::string> found = mark_of(objects);
  const std::string mark = mark_of(store, random_uuid());
  if (found && found != mark) fail_anothers();
  if (!found) put_mark(objects, mark);
}

}  // namespace nilas::recovery
