#pragma once

#include <set>

#include "catalog/entry.h"
#include "iceberg/manifest/manifest_file.h"
#include "iceberg/update.h"
#include "storage/content.h"

namespace nilas {

using Paths = std::vector<std::string>;

/// One snapshot. Files are named by their paths within the table, or by whole addresses.
struct Write {
  Paths add;
  Paths remove;
  Paths add_deletes;
  std::int64_t age_ms = 0;
  /// Empty for a snapshot that is staged on main.
  std::string branch = "main";
  StringMap summary;
};

/// Reads and writes one table's files, as an engine would.
struct TableClient {
  catalog::Catalog& catalog;
  catalog::Entry table;

  [[nodiscard]] std::string uri_of(const std::string& path) const;
  [[nodiscard]] std::string path_of(const std::string& uri) const;
  [[nodiscard]] std::string read(const std::string& uri) const;
  [[nodiscard]] std::vector<iceberg::ManifestFile> manifests_of(const iceberg::Snapshot& snapshot) const;
  [[nodiscard]] std::set<std::string> files_of(const iceberg::Snapshot& snapshot) const;

  [[nodiscard]] storage::StagedContent stage(std::string_view bytes) const;
  /// Returns its address.
  std::string upload(const std::string& path, std::string_view bytes) const;  // NOLINT(modernize-use-nodiscard)
  /// Uploads the manifests of a snapshot, and gives the updates that commit it.
  [[nodiscard]] std::vector<iceberg::TableUpdate> prepare(const Write& write, std::int64_t id) const;

 private:
  [[nodiscard]] std::vector<iceberg::ManifestFile> inherit(const iceberg::TableMetadata& base,
                                                           const iceberg::Snapshot& parent, const Paths& removed,
                                                           std::int64_t id) const;
};

}  // namespace nilas
