#include "catalog/space.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "base/wording.h"

namespace nilas::catalog {
namespace {

constexpr std::int64_t reserve_bytes = 8 * limits::mib;
constexpr std::int64_t reserve_piece_bytes = 256 * limits::kib;

storage::ObjectKey reserve_key() {
  return {".reserve", "space"};
}

std::int64_t kept_bytes(const storage::Space& space) {
  return std::min(limits::kept_free_bytes, space.total_bytes / 20);
}

void require_free(const storage::Space& space, std::int64_t bytes, std::int64_t kept) {
  if (space.free_bytes - kept >= bytes) return;
  fail(ErrorKind::disk_full,
       "The server's disk is full: {} is free, and {} is kept for cleaning up. Reads and drops still work. Add space, "
       "or free some with 'nilas trash empty' or 'nilas table reclaim'.",
       spell_bytes(space.free_bytes), spell_bytes(kept));
}

}  // namespace

void require_room_for_file(Catalog& catalog, std::int64_t bytes) {
  const storage::Space space = catalog.objects.space();
  require_free(space, bytes, kept_bytes(space));
}

void require_room_for_commit(Catalog& catalog) {
  const storage::Space space = catalog.objects.space();
  require_free(space, 0, kept_bytes(space) / 2);
}

bool is_running_low(const storage::Space& space) {
  return space.free_bytes < space.total_bytes / 10;
}

void keep_reserve(Catalog& catalog) {
  const storage::Space space = catalog.objects.space();
  if (catalog.objects.is_remote() || space.free_bytes < kept_bytes(space) + reserve_bytes ||
      catalog.objects.open(reserve_key()))
    return;
  const std::unique_ptr<storage::StagedObject> object = catalog.objects.stage();
  // Random, so that a file system which compresses must still find room for it.
  for (std::int64_t size = 0; size < reserve_bytes; size += reserve_piece_bytes) {
    object->append(random_bytes(reserve_piece_bytes));
  }
  object->publish(reserve_key());
}

void make_room(Catalog& catalog) {
  if (catalog.objects.space().free_bytes < reserve_bytes) catalog.objects.remove(reserve_key());
}

}  // namespace nilas::catalog
