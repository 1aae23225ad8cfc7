#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <thread>
#include <variant>

#include "base/limits.h"
#include "base/lru_cache.h"
#include "storage/journal.h"

namespace nilas::storage {

struct JournalSettings {
  /// The largest object that goes through the journal. It is held in memory until it is published.
  std::size_t object_bytes = 128 * limits::kib;
  std::int64_t half_bytes = 16 * limits::mib;
  /// Without a thread of its own, the journal empties only when it is asked to.
  bool has_thread = true;
};

/// Objects as files under one folder, which no other process may write.
class LocalObjectStore final : public ObjectStore {
 public:
  /// Creates the folder if need be, finishes what an earlier process had made durable, and discards the rest.
  explicit LocalObjectStore(const std::string& path, JournalSettings settings = {});
  /// For a process that only reads, beside the one that writes. It changes nothing in the folder.
  explicit LocalObjectStore(Folder root);

  std::unique_ptr<StagedObject> stage() override;
  std::unique_ptr<StagedObject> stage_copy(const ObjectKey& source) override;
  std::unique_ptr<ObjectReader> open(const ObjectKey& key) override;
  std::vector<std::string> list(const std::string& folder) override;
  void walk(const std::string& folder, const std::function<void(ListedObject)>& visit) override;
  Space space() override { return root_.space(); }
  void remove(const ObjectKey& key) override;
  void remove_many(const std::string& folder, std::span<const std::string> paths) override;
  void remove_folder(const std::string& folder) override;

  Journal& journal() { return *journal_; }

 private:
  class Staged;
  class FolderPin;
  struct Found {
    std::string path;
    File file;
  };

  std::string next_staging_path();
  [[nodiscard]] std::optional<Found> find(const ObjectKey& key) const;
  void redo(const Journal::Change& change);
  /// These three sync nothing unless `durably` is set.
  void place(const std::string& staged_path, const ObjectKey& key, bool durably);
  bool make_folders(const std::string& folder, bool durably);
  void unlink(const ObjectKey& key, bool durably);
  bool prune(const std::string& folder);

  Folder root_;
  std::atomic<std::uint64_t> staged_count_ = 0;
  /// Folders whose names are known to be on disk. That one exists proves nothing: its maker may not have synced yet.
  LruCache<std::monostate> durable_folders_;
  std::mutex pins_mutex_;
  /// Folders that are being changed, each with a trailing slash. Neither they nor their parents are pruned.
  std::multiset<std::string> pins_;
  std::size_t small_bytes_ = 0;
  std::optional<Journal> journal_;
  std::jthread journal_thread_;
};

}  // namespace nilas::storage
