#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <set>
#include <stop_token>

#include "catalog/table_change.h"
#include "maintenance/compaction/relay.h"

namespace nilas::maintenance {

/// What clients are doing to the tables that are being compacted, and so when a compaction can be committed without
/// failing a statement that has read the files it replaces. It only makes compaction polite: no result depends on it.
/// For any other table each call returns at once. Thread-safe.
class Traffic {
  struct Activity;

 public:
  /// With a shared store it also hears of the clients of other servers.
  explicit Traffic(catalog::Catalog& catalog);

  void note_load(const catalog::Entry& table);
  /// `client` tells one from another. Reads by someone who may not write hold nothing back.
  void note_read(const catalog::Entry& table, std::string_view path, const access::Caller& caller,
                 std::string_view client);
  void note_upload(const catalog::Entry& table, std::string_view path);
  void note_delete(const catalog::Entry& table, std::string_view path);
  void note_published(const catalog::Draft& draft);

  /// Called between a client's commit and its reply. A compaction that is ready may be committed now, and then this
  /// gives the newer table, which the reply should carry.
  catalog::Loaded after_commit(catalog::Loaded committed, std::span<const iceberg::TableUpdate> updates,
                               std::string_view client);

  /// Ends a compaction's wait, because someone is waiting for the table.
  void hurry(std::string_view table_id);

  /// Watches one table while it lives.
  class Watch {
   public:
    /// `inputs` are the paths, within the table, of the files to be replaced.
    Watch(Traffic& traffic, const catalog::Loaded& table, std::set<std::string, std::less<>> inputs);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    /// Releases a writer that is waiting in `after_commit`.
    ~Watch();

    /// Returns at a good moment to commit, or when told to stop.
    void wait(const std::stop_token& stop);
    /// For the reply of the writer whose commit was that moment.
    void committed(catalog::Loaded table);

   private:
    Traffic& traffic_;
    std::shared_ptr<Activity> activity_;
  };

 private:
  [[nodiscard]] bool may_be_watched() const { return any_watched_ || relay_; }
  /// Takes it to the table's watch, on whichever server that is.
  void note(const Sign& sign);
  /// Gives the activity if the sign is a commit whose reply is to wait for the compaction.
  std::shared_ptr<Activity> apply(const Sign& sign);
  bool apply_commit(Activity& activity, const Sign& sign);

  catalog::Catalog& catalog_;
  std::atomic<bool> any_watched_ = false;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, std::shared_ptr<Activity>, std::less<>> watched_;
  std::unique_ptr<Relay> relay_;
};

}  // namespace nilas::maintenance
