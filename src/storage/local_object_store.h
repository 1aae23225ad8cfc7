#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <variant>

#include "base/lru_cache.h"
#include "storage/folder.h"
#include "storage/object_store.h"

namespace nilas::storage {

/// Objects as files under one folder, which no other process may write.
class LocalObjectStore final : public ObjectStore {
 public:
  /// Creates the folder if need be, and discards what an earlier process left half written.
  explicit LocalObjectStore(const std::string& path);
  /// For a process that only reads, beside the one that writes. It changes nothing in the folder.
  explicit LocalObjectStore(Folder root);

  std::unique_ptr<StagedObject> stage() override;
  std::unique_ptr<StagedObject> stage_copy(const ObjectKey& source) override;
  std::unique_ptr<ObjectReader> open(const ObjectKey& key) override;
  std::vector<std::string> list(const std::string& folder) override;
  void walk(const std::string& folder, const std::function<void(ListedObject)>& visit) override;
  void remove(const ObjectKey& key) override;
  void remove_many(const std::string& folder, std::span<const std::string> paths) override;
  void remove_folder(const std::string& folder) override;

 private:
  class Staged;
  class FolderPin;
  struct Found {
    std::string path;
    File file;
  };

  std::string next_staging_path();
  [[nodiscard]] std::optional<Found> find(const ObjectKey& key) const;
  bool make_durable_folder(const std::string& folder);
  bool move_durably(const std::string& from, const std::string& to);
  bool prune(const std::string& folder);

  Folder root_;
  std::atomic<std::uint64_t> staged_count_ = 0;
  /// Folders whose names are known to be on disk. That one exists proves nothing: its maker may not have synced yet.
  LruCache<std::monostate> durable_folders_;
  std::mutex pins_mutex_;
  /// Folders that are being changed, each with a trailing slash. Neither they nor their parents are pruned.
  std::multiset<std::string> pins_;
};

}  // namespace nilas::storage
