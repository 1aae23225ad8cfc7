#include "catalog/reserve.h"

#include "base/ids.h"

namespace nilas::catalog {
namespace {

constexpr std::int64_t reserve_bytes = 8 * limits::mib;
constexpr std::int64_t piece_bytes = 256 * limits::kib;

storage::ObjectKey reserve_key() {
  return {".reserve", "space"};
}

}  // namespace

void keep_reserve(Catalog& catalog) {
  if (catalog.objects.open(reserve_key())) return;
  const std::unique_ptr<storage::StagedObject> object = catalog.objects.stage();
  // Random, so that a file system which compresses must still find room for it.
  for (std::int64_t size = 0; size < reserve_bytes; size += piece_bytes) object->append(random_bytes(piece_bytes));
  object->publish(reserve_key());
}

void use_reserve(Catalog& catalog) {
  catalog.objects.remove(reserve_key());
}

}  // namespace nilas::catalog
