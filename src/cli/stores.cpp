#include "cli/stores.h"

#include "cli/first_start.h"
#include "cli/master_key_file.h"
#include "maintenance/housekeeper.h"
#include "recovery/backup.h"

namespace nilas::cli {
namespace {

std::string catalog_to_serve(const storage::DataDirectory& data) {
  recovery::check_is_no_backup(data.folder());
  data.check_catalog_is_there();
  return data.catalog_file();
}

}  // namespace

Stores::Stores(const storage::DataDirectory& data, const StoreSettings& settings)
    : rows(catalog_to_serve(data), settings.log_pages),
      objects(data.storage_folder(), settings.journal),
      catalog{.store = rows, .objects = objects, .trash_ms = settings.trash_ms},
      directory(rows, open_master_key(data.folder(), rows)) {
  maintenance::recover(catalog);
  prepare_installation(data.folder(), catalog, directory, settings.admin_key);
}

}  // namespace nilas::cli
