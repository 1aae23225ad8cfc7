#include "maintenance/housekeeper.h"

#include <condition_variable>

#include "base/log.h"
#include "catalog/lifecycle.h"
#include "catalog/receipts.h"
#include "catalog/records.h"
#include "catalog/reserve.h"
#include "catalog/uploads.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t upload_lifetime_ms = 7 * day_ms;

void tidy(catalog::Catalog& catalog) {
  try {
    catalog::free_expired(catalog);
    catalog::abort_stale_uploads(catalog, now_ms() - upload_lifetime_ms);
    catalog::refresh_all_records(catalog);
    catalog::expire_receipts(catalog);
    catalog::keep_reserve(catalog);
  } catch (const std::exception& error) {
    log::at(log::Level::warning, "Housekeeping stopped early and will run again. {}", error.what());
  }
}

void run(const std::stop_token& stop, catalog::Catalog& catalog) {
  const std::chrono::milliseconds pause(std::clamp(catalog.trash_ms, second_ms, minute_ms));
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    tidy(catalog);
    wake.wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace

void recover(catalog::Catalog& catalog) {
  catalog::discard_claims(catalog);
  catalog::discard_stray_parts(catalog);
}

Housekeeper::Housekeeper(catalog::Catalog& catalog) : thread_(run, std::ref(catalog)) {}

}  // namespace nilas::maintenance
