#pragma once

#include <unordered_map>

#include "base/batcher.h"
#include "storage/postgres/session.h"
#include "storage/session_pool.h"

namespace nilas::storage {

/// The session in which all threads read at once, over a pool of connections. Those that wait with the same query
/// share one answer, which is asked for after the last of them came, so none is told anything out of date.
class SharedQueries final : public sql::Session {
 public:
  explicit SharedQueries(const std::string& url);

  void execute(std::string_view statement, sql::Parameters parameters,
               std::function<void(std::int64_t)> counted) override;
  void settle() override {}
  void execute_script(const std::string& script) override { connections_.lease()->execute_script(script); }
  void each(std::string_view statement, sql::Parameters parameters,
            const std::function<void(sql::Row&)>& visit) override;

 private:
  struct Answer {
    std::shared_ptr<const pg_result> rows;
    std::exception_ptr failure;
  };
  struct Line {
    Batcher<Answer> batcher;
    int askers = 0;
  };

  Answer ask(std::string_view statement, sql::Parameters parameters);

  SessionPool connections_;
  std::mutex mutex_;
  /// By statement and parameters.
  std::unordered_map<std::string, Line> lines_;
};

}  // namespace nilas::storage
