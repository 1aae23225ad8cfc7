#pragma once

#include "base/batcher.h"
#include "base/keyed.h"
#include "storage/postgres/session.h"
#include "storage/session_pool.h"

namespace nilas::storage {

/// The session in which all threads read at once, over a pool of connections. Those that wait with the same statement
/// share a round trip, and with the same parameters an answer. It is asked for after the last of them came, so none is
/// told anything out of date.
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
  struct Query {
    sql::Parameters parameters;
    std::shared_ptr<const pg_result> rows;
    std::exception_ptr failure;
  };

  void answer(std::string_view statement, std::span<Query* const> queries);

  SessionPool connections_;
  /// By statement.
  Keyed<Batcher<Query>> lines_;
};

}  // namespace nilas::storage
