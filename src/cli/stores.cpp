#include "cli/stores.h"

#include "cli/first_start.h"
#include "cli/master_key_file.h"
#include "maintenance/housekeeper.h"
#include "recovery/backup.h"
#include "recovery/pairing.h"
#include "storage/s3/store.h"

namespace nilas::cli {
namespace {

std::unique_ptr<storage::CatalogStore> catalog_to_serve(const storage::DataDirectory& data,
                                                        const StoreSettings& settings) {
  recovery::check_is_no_backup(data.folder());
  check_back_ends(data.folder(), settings.back_ends);
  if (settings.back_ends.postgres_url) return settings.back_ends.open_catalog_store(data.folder());
  data.check_catalog_is_there();
  // Before there is a catalog store, which would make it look like an installation of its own.
  remember_back_ends(data.folder(), settings.back_ends);
  return std::make_unique<storage::SqliteStore>(data.catalog_file(), settings.log_pages);
}

std::unique_ptr<storage::ObjectStore> objects_to_serve(const storage::DataDirectory& data,
                                                       const StoreSettings& settings) {
  if (settings.back_ends.s3) return std::make_unique<storage::S3ObjectStore>(*settings.back_ends.s3);
  return std::make_unique<storage::LocalObjectStore>(data.storage_folder(), settings.journal);
}

}  // namespace

Stores::Stores(const storage::DataDirectory& data, const StoreSettings& settings)
    : rows(catalog_to_serve(data, settings)),
      objects(objects_to_serve(data, settings)),
      catalog{.store = *rows, .objects = *objects, .trash_ms = settings.trash_ms},
      directory(*rows, open_master_key(data.folder(), *rows)) {
  if (settings.back_ends.any()) recovery::check_pair(*rows, *objects);
  remember_back_ends(data.folder(), settings.back_ends);
  maintenance::recover(catalog);
  prepare_installation(data.folder(), catalog, directory, settings.admin_key);
}

}  // namespace nilas::cli
