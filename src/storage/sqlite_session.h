#pragma once

#include <map>
#include <memory>

#include "storage/sql.h"

struct sqlite3;
struct sqlite3_stmt;

namespace nilas::sql {

class SqliteSession final : public Session {
 public:
  explicit SqliteSession(const std::string& file);

  void execute(std::string_view statement, Parameters parameters = {},
               std::function<void(std::int64_t)> counted = {}) override;
  void settle() override {}
  void execute_script(const std::string& script) override;
  void each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit) override;

  [[nodiscard]] bool in_transaction() const;
  /// The length of the write-ahead log after this session's last commit. No session checkpoints by itself.
  [[nodiscard]] std::int64_t log_pages() const { return log_pages_; }
  /// Whether the last session to close moves the log into the database; by default it does not.
  void checkpoint_on_close(bool on);

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  sqlite3_stmt* prepare(std::string_view statement);
  void check(int code) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, Statement, std::less<>> prepared_;
  std::int64_t log_pages_ = 0;
};

}  // namespace nilas::sql
