#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/clock.h"
#include "storage/sql.h"

struct pg_conn;
struct pg_result;

namespace nilas::sql {

/// For how long a request waits for a database that is restarting or cannot be reached.
inline constexpr std::int64_t postgres_patience_ms = 30 * second_ms;

/// Runs `attempt` until it does not throw `overloaded`, or that time is over.
void wait_for_postgres(const std::function<void()>& attempt);

void visit_rows(const pg_result* result, const std::function<void(Row&)>& visit);

/// It connects when it is first used, and again after it has lost its connection. Statements travel together until a
/// result is awaited. All text is `bytea`, so any bytes can be stored, and they sort as in SQLite. A failure that may
/// pass throws `overloaded`.
class PostgresSession final : public Session {
 public:
  enum class Use : std::uint8_t {
    /// Each statement stands alone, and is tried again after a failure that may pass.
    queries,
    transactions,
  };

  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  PostgresSession(std::string url, Use use) : url_(std::move(url)), use_(use) {}

  void execute(std::string_view statement, Parameters parameters = {},
               std::function<void(std::int64_t)> counted = {}) override;
  void settle() override { drain(); }
  void execute_script(const std::string& script) override;
  void each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit) override;

  /// Runs the statement once for each row of parameters, in one round trip.
  std::vector<Result> fetch(std::string_view statement, std::span<const Parameters> rows);

  /// From a failure until `reset`, a session for transactions throws it again, so no statement runs outside its own.
  [[nodiscard]] bool has_failed() const { return failure_ != nullptr; }
  /// Drops the connection, and with it any transaction.
  void reset();

  /// For LISTEN: the socket to wait on, and the messages that other sessions have sent.
  [[nodiscard]] int socket() const;
  std::vector<std::string> take_notifications();

 private:
  void connect();
  void send(std::string_view statement, Parameters parameters, std::function<void(Result)> take);
  void drain();
  void check(bool succeeded, const pg_result* result = nullptr);
  void run(const std::function<void()>& step);

  std::string url_;
  Use use_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_{nullptr, nullptr};
  /// The name of each prepared statement.
  std::map<std::string, std::string, std::less<>> prepared_;
  /// One for each result that is still to come.
  std::deque<std::function<void(Result)>> awaited_;
  std::exception_ptr failure_;
};

}  // namespace nilas::sql
