#include "maintenance/housekeeper.h"

#include <condition_variable>

#include "base/error.h"
#include "base/log.h"
#include "base/wording.h"
#include "catalog/lifecycle.h"
#include "catalog/receipts.h"
#include "catalog/records.h"
#include "catalog/space.h"
#include "catalog/uploads.h"
#include "catalog/warehouse/loose_files.h"
#include "storage/leases.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t upload_lifetime_ms = 7 * day_ms;

void warn_of_low_space(catalog::Catalog& catalog, std::int64_t& warned_ms) {
  const storage::Space space = catalog.objects.space();
  if (!catalog::is_running_low(space) || now_ms() - warned_ms < hour_ms) return;
  warned_ms = now_ms();
  log::at(log::Level::warning, "The disk is nearly full: {} of {} is free. Writes are refused when it runs out.",
          spell_bytes(space.free_bytes), spell_bytes(space.total_bytes));
}

/// What a server that died was writing. Where that cannot be told from what another is writing, it goes by age.
void discard_abandoned(catalog::Catalog& catalog, std::int64_t& looked_ms) {
  if (!catalog.removals_may_be_late || now_ms() - looked_ms < hour_ms) return;
  looked_ms = now_ms();
  catalog::discard_stray_parts(catalog, looked_ms - upload_lifetime_ms);
  catalog.objects.discard_staged(looked_ms - upload_lifetime_ms);
}

void tidy(catalog::Catalog& catalog, std::int64_t& warned_ms, std::int64_t& looked_ms) {
  try {
    warn_of_low_space(catalog, warned_ms);
    finish_leftovers(catalog);
    catalog::keep_reserve(catalog);
    discard_abandoned(catalog, looked_ms);
  } catch (const std::exception& error) {
    log::at(log::Level::warning, "Housekeeping stopped early and will run again. {}", error.what());
  }
}

void run(const std::stop_token& stop, catalog::Catalog& catalog) {
  const std::chrono::milliseconds pause(std::clamp(catalog.trash_ms, second_ms, minute_ms));
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  for (std::int64_t warned_ms = 0, looked_ms = 0; !stop.stop_requested();) {
    tidy(catalog, warned_ms, looked_ms);
    wake.wait_for(lock, stop, pause, [] { return false; });
  }
  try {
    catalog::refresh_all_records(catalog);
  } catch (const Error& error) {
    log::at(log::Level::warning, "Some tables' records wait for the next start. {}", error.what());
  }
}

}  // namespace

void recover(catalog::Catalog& catalog) {
  if (catalog.store.is_shared()) return;
  catalog::discard_claims(catalog);
  catalog::discard_stray_parts(catalog, INT64_MAX);
}

void finish_leftovers(catalog::Catalog& catalog) {
  catalog::free_expired(catalog);
  catalog::abort_stale_uploads(catalog, now_ms() - upload_lifetime_ms);
  catalog::refresh_all_records(catalog);
  catalog::expire_receipts(catalog);
  catalog::free_removed_loose_files(catalog);
  catalog.store.write(storage::forget_lapsed_leases, storage::Durability::lazy);
}

Housekeeper::Housekeeper(catalog::Catalog& catalog) : thread_(run, std::ref(catalog)) {}

}  // namespace nilas::maintenance
