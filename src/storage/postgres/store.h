#pragma once

#include "base/ids.h"
#include "storage/catalog_store.h"
#include "storage/postgres/shared_queries.h"

namespace nilas::storage {

/// A catalog store in the schema `nilas` of a PostgreSQL database, for any number of servers. Transactions take turns
/// by one lock, so they are serializable without ever failing for it. Every write is synced.
class PostgresStore final : public CatalogStore {
 public:
  /// Creates the tables if need be. Throws at once when it cannot connect.
  explicit PostgresStore(std::string url);

  /// Takes all the rows of a SQLite store, in one transaction. Throws unless it has never been served.
  void fill_from(const std::string& file);
  void check_is_unused();

  [[nodiscard]] bool is_shared() const override { return true; }
  std::unique_ptr<Channel> open_channel(Channel::Listener listener) override;
  void copy_to(const std::string& file) const override;
  std::vector<std::string> find_damage() override { return {}; }

 private:
  SessionPool::Lease reader() override { return {&readers_, {}}; }
  void run_batch(std::span<Write* const> batch) override;
  void try_batch(std::span<Write* const> batch);
  void begin();
  void apply(Write& write, bool is_alone);

  std::string url_;
  sql::PostgresSession writer_;
  SharedQueries readers_;
  /// Each batch leaves its mark in a lease of this name, by which an outcome that was not heard can be settled.
  std::string mark_name_ = "batch " + random_uuid();
  std::int64_t batches_ = 0;
  /// The mark of the batch whose COMMIT has been sent and not answered.
  std::optional<std::string> unsettled_;
};

}  // namespace nilas::storage
