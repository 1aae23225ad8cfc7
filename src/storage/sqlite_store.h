#pragma once

#include "storage/catalog_store.h"
#include "storage/sqlite_session.h"

namespace nilas::storage {

inline constexpr std::int64_t usual_log_pages = 2000;

/// A catalog store in one file, for one server.
class SqliteStore final : public CatalogStore {
 public:
  /// Creates the file and its tables if need be. The log is moved into the file when it has `log_pages`.
  explicit SqliteStore(std::string file, std::int64_t log_pages = usual_log_pages);
  ~SqliteStore() override;

  /// Moves the log into the file, which then holds everything by itself. Only while no other thread or process has it.
  void empty_log();

  [[nodiscard]] bool is_shared() const override { return false; }
  std::unique_ptr<Channel> open_channel(Channel::Listener /*listener*/) override { return nullptr; }
  void copy_to(const std::string& file) const override;
  std::vector<std::string> find_damage() override;

 private:
  SessionPool::Lease reader() override { return readers_.lease(); }
  void run_batch(std::span<Write* const> batch) override;
  void open_writer();
  void set_durability(Durability durability);
  void commit_batch(std::span<Write* const> batch);
  void apply(Write& write);
  void tidy_up();

  std::string file_;
  std::int64_t log_pages_;
  /// Null from a failed sync until the log has been made whole again.
  std::unique_ptr<sql::SqliteSession> writer_;
  Durability writer_durability_ = Durability::synced;
  bool is_full_ = false;
  /// `failed_file_system_syncs`, as it was before the log was last made whole.
  std::uint32_t failed_syncs_seen_ = 0;
  SessionPool readers_;
};

}  // namespace nilas::storage
