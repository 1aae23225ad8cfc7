#pragma once

#include "cli/command.h"
#include "storage/catalog_store.h"
#include "storage/data_directory.h"
#include "storage/s3/place.h"

namespace nilas::cli {

/// What stands in for the data directory's own catalog store and storage.
struct BackEnds {
  std::optional<std::string> postgres_url;
  std::optional<storage::S3Place> s3;

  [[nodiscard]] bool any() const { return postgres_url || s3; }
  [[nodiscard]] std::unique_ptr<storage::CatalogStore> open_catalog_store(const storage::Folder& data) const;
};

/// A command's own options, followed by --catalog, --storage and theirs.
std::vector<Option> back_end_options(std::vector<Option> own);
/// From those options, else their NILAS_* variables.
BackEnds back_ends_of(const Arguments& arguments);

/// A data directory remembers which kinds it is used with, so that a forgotten flag does not start an empty
/// installation, or bring back one that has moved. This throws, saying what to do, for any other kinds.
void check_back_ends(const storage::Folder& data, const BackEnds& back_ends);
void remember_back_ends(const storage::Folder& data, const BackEnds& back_ends);
[[nodiscard]] bool is_used_with_s3(const storage::Folder& data);

}  // namespace nilas::cli
