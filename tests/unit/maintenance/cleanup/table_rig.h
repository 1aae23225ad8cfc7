#pragma once

#include <set>

#include "catalog/commit.h"
#include "iceberg/manifest/manifest_file.h"
#include "maintenance/cleanup/scripted_store.h"
#include "maintenance/job.h"
#include "support/errors.h"

namespace nilas::maintenance {

using Paths = std::vector<std::string>;
using Ids = std::vector<std::int64_t>;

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

/// One table in a real catalog in a temporary folder. Jobs run on `catalog`, whose storage is scripted. Clients use
/// `rival`, a second server on the same stores, so that only the compare-and-set stands between the two.
class TableRig : public testing::Test {
 public:
  TableRig();

  [[nodiscard]] catalog::Entry entry();
  [[nodiscard]] iceberg::TableMetadata metadata();
  [[nodiscard]] Ids snapshot_ids();

  std::string upload(const std::string& path, std::string_view bytes = "rows");
  void client_delete(const std::string& path);
  /// Uploads the manifests, and those of the added files that were never uploaded. Snapshot ids count up from 1.
  std::vector<iceberg::TableUpdate> prepare(const Write& write);
  void commit(std::vector<iceberg::TableUpdate> updates);
  /// A comma-separated list of updates in JSON.
  void commit_json(std::string_view updates);
  std::int64_t write(const Write& write);
  void set_ref(const std::string& name, std::int64_t id, iceberg::RefKind kind = iceberg::RefKind::tag);
  void set_property(const std::string& key, const std::string& value);
  void remove_snapshots(Ids ids);

  /// A requested run, with the default settings.
  Job job();
  /// Makes every file, mark and proof that much older.
  void pass(std::int64_t time_ms);
  void execute(const std::string& statement);

  /// Whether a client can read the file. It fails the test when the file has a readable row and is not on disk.
  bool readable(const std::string& path);
  [[nodiscard]] std::string disk_folder() const { return folder.path + "/objects/" + table.folder(); }
  std::set<std::string> on_disk();
  std::set<std::string> rows(const std::string& condition = "TRUE");
  /// Every file that the table refers to, worked out without the code under test.
  std::set<std::string> referenced();
  /// The data files of a snapshot.
  std::set<std::string> files_of(std::int64_t snapshot_id);
  void expect_intact();

 private:
  struct TemporaryFolder {
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();
    std::string path;
  };

  [[nodiscard]] std::string uri_of(const std::string& path) const;
  [[nodiscard]] std::string path_of(const std::string& uri) const;
  std::string read(const std::string& uri);
  std::vector<iceberg::ManifestFile> manifests_of(const iceberg::Snapshot& snapshot);
  std::vector<iceberg::ManifestFile> inherit(const iceberg::TableMetadata& base, const iceberg::Snapshot& parent,
                                             const Paths& removed, std::int64_t id);

  std::set<std::string> uploaded_;
  std::int64_t last_id_ = 0;

 public:
  TemporaryFolder folder;
  storage::CatalogStore store{folder.path + "/catalog.db"};
  storage::LocalObjectStore disk{folder.path + "/objects"};
  ScriptedStore scripted{disk};
  catalog::Catalog catalog{store, scripted};
  catalog::Catalog rival{store, disk};
  /// Where clients' commits go.
  catalog::Catalog* server = &rival;
  catalog::Namespace space;
  /// As it was created.
  catalog::Entry table;
};

}  // namespace nilas::maintenance
