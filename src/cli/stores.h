#pragma once

#include "access/directory.h"
#include "access/keys.h"
#include "catalog/catalog.h"
#include "cli/back_ends.h"
#include "storage/data_directory.h"
#include "storage/local_object_store.h"
#include "storage/sqlite_store.h"

namespace nilas::cli {

struct StoreSettings {
  std::int64_t trash_ms = 7 * day_ms;
  /// The key that the user admin is to have.
  std::optional<access::KeyPair> admin_key;
  storage::JournalSettings journal;
  std::int64_t log_pages = storage::usual_log_pages;
  BackEnds back_ends;
};

/// All that a server keeps: recovered from however the last one ended, or set up if it is new.
struct Stores {
  Stores(const storage::DataDirectory& data, const StoreSettings& settings);

  std::unique_ptr<storage::CatalogStore> rows;
  std::unique_ptr<storage::ObjectStore> objects;
  catalog::Catalog catalog;
  access::Directory directory;
};

}  // namespace nilas::cli
