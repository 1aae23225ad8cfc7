#pragma once

#include <set>

#include "catalog/commit.h"
#include "maintenance/cleanup/scripted_store.h"
#include "maintenance/job.h"
#include "storage/sqlite_store.h"
#include "support/errors.h"
#include "support/scratch_folder.h"
#include "support/table_client.h"

namespace nilas::maintenance {

using Ids = std::vector<std::int64_t>;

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
  [[nodiscard]] std::string disk_folder() const { return folder / ("objects/" + table.folder()); }
  std::set<std::string> on_disk();
  std::set<std::string> rows(const std::string& condition = "TRUE");
  /// Every file that the table refers to, worked out without the code under test.
  std::set<std::string> referenced();
  /// The data files of a snapshot.
  std::set<std::string> files_of(std::int64_t snapshot_id);
  void expect_intact();

 private:
  TableClient client() { return {rival, table}; }

  std::set<std::string> uploaded_;
  std::int64_t last_id_ = 0;

 public:
  ScratchFolder folder;
  storage::SqliteStore store{folder / "catalog.db"};
  storage::LocalObjectStore disk{folder / "objects"};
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
