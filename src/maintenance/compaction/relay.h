#pragma once

#include <condition_variable>
#include <map>

#include "maintenance/compaction/writers.h"
#include "storage/catalog_store.h"

namespace nilas::maintenance {

/// Something that a client did to a table.
struct Sign {
  enum class Kind : std::uint8_t { load, read, upload, settled, write, commit, hurry };

  Kind kind = Kind::load;
  std::string_view table_id;
  std::string_view path;
  std::string_view client;
  CommitKind commit = CommitKind::other;
};

/// Carries signs to the server that is compacting a table, and holds a writer's reply while that server commits.
/// Thread-safe.
class Relay {
 public:
  struct Host {
    /// Gives whether a commit's reply is to wait for the compaction.
    std::function<bool(const Sign&)> receive;
    std::function<std::vector<std::string>()> watched_tables;
  };

  Relay(storage::CatalogStore& store, Host host);

  /// The other servers forget a watch that is not announced again within seconds, which this does by itself.
  void announce(std::string_view table_id, bool is_watched);
  [[nodiscard]] bool is_watched_elsewhere(std::string_view table_id);
  void send(const Sign& sign);
  /// For a commit. Gives whether a compaction may have followed it.
  bool send_and_wait(const Sign& sign, std::chrono::seconds longest);

 private:
  void receive(std::string_view message);
  void tick();

  Host host_;
  std::mutex mutex_;
  std::condition_variable changed_;
  /// When each was last announced.
  std::map<std::string, std::int64_t, std::less<>> elsewhere_;
  /// For each commit that waits, whether it is to go on waiting; nothing until that is heard.
  std::map<std::string, std::optional<bool>, std::less<>> tickets_;
  std::unique_ptr<storage::Channel> channel_;
};

}  // namespace nilas::maintenance
