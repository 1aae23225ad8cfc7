#pragma once

#include <cstdlib>

#include "storage/local_object_store.h"
#include "storage/postgres/store.h"
#include "storage/s3/store.h"
#include "storage/sqlite_store.h"
#include "support/scratch_folder.h"

/// The stores under test are local ones, unless tests/scaling has named others in these variables.
namespace nilas {

// NOLINTBEGIN(concurrency-mt-unsafe): nothing changes the environment.

inline std::unique_ptr<storage::CatalogStore> open_tested_store(const ScratchFolder& scratch) {
  const char* url = std::getenv("TEST_POSTGRES");
  if (url == nullptr) return std::make_unique<storage::SqliteStore>(scratch / "catalog.db");
  sql::PostgresSession(url, sql::PostgresSession::Use::transactions)
      .execute_script("DROP SCHEMA IF EXISTS nilas CASCADE");
  return std::make_unique<storage::PostgresStore>(url);
}

inline std::unique_ptr<storage::ObjectStore> open_tested_objects(const ScratchFolder& scratch) {
  const char* endpoint = std::getenv("TEST_S3");
  if (endpoint == nullptr) return std::make_unique<storage::LocalObjectStore>(scratch / "storage");
  const remote::Key key{std::getenv("AWS_ACCESS_KEY_ID"), std::getenv("AWS_SECRET_ACCESS_KEY")};
  return std::make_unique<storage::S3ObjectStore>(storage::S3Place{{endpoint, key}, "files", random_uuid() + '/'});
}

// NOLINTEND(concurrency-mt-unsafe)

}  // namespace nilas
