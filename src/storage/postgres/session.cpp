#include "storage/postgres/session.h"

#include <algorithm>
#include <array>
#include <bit>
#include <thread>

#include <libpq-fe.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::sql {
namespace {

constexpr Oid bytes_type = 17;
constexpr Oid bigint_type = 20;
constexpr Oid integer_type = 23;
constexpr int binary_form = 1;
constexpr std::size_t most_awaited = 1000;
constexpr std::chrono::milliseconds reconnect_pause{50};

/// Every statement has an index to go by, whatever the statistics of a young table say. A commit is durable even
/// where the database's default is otherwise, and a stricter default stands.
constexpr const char* session_settings =
    "SET search_path = nilas; SET client_min_messages = error; SET default_transaction_isolation = 'read committed';"
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET plan_cache_mode = force_generic_plan;"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

class PostgresRow final : public Row {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  std::optional<std::int64_t> optional_integer() override {
    const Oid type = PQftype(result_, column_);
    if (type != bigint_type && type != integer_type)
      fail(ErrorKind::internal, "The column {} is no integer", PQfname(result_, column_));
    const std::string bytes = text();
    if (bytes.empty()) return std::nullopt;
    std::uint64_t value = (bytes.front() & 0x80) != 0 ? UINT64_MAX : 0;
    for (const char byte : bytes) value = (value << 8U) | static_cast<std::uint8_t>(byte);
    return static_cast<std::int64_t>(value);
  }

  std::string text() override {
    const int column = column_++;
    return {PQgetvalue(result_, row_, column), static_cast<std::size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
  int column_ = 0;
};

/// Parameters as libpq takes them.
struct Arguments {
  explicit Arguments(Parameters parameters) {
    numbers.reserve(parameters.size());
    for (const Parameter& parameter : parameters) std::visit(*this, parameter);
  }

  void operator()(std::optional<std::int64_t> number) {
    static_assert(std::endian::native == std::endian::little);
    add(bigint_type, number ? reinterpret_cast<const char*>(&numbers.emplace_back(std::byteswap(*number))) : nullptr,
        sizeof(std::int64_t));
  }
  void operator()(std::string_view text) { add(bytes_type, text.empty() ? "" : text.data(), text.size()); }
  void operator()(Blob blob) { (*this)(blob.bytes); }

  void add(Oid type, const char* value, std::size_t size) {
    types.push_back(type);
    values.push_back(value);
    sizes.push_back(static_cast<int>(size));
    forms.push_back(binary_form);
  }

  std::vector<std::int64_t> numbers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> sizes;
  std::vector<int> forms;
};

/// By SQLSTATE; an error of the connection has none.
ErrorKind kind_of_state(std::string_view state) {
  if (state == "53100") return ErrorKind::disk_full;
  if (state == "54000") return ErrorKind::invalid;
  if (state == "XX001" || state == "XX002") return ErrorKind::corrupt;
  // Connections, serialization and deadlocks, resources, shutdowns, a primary that became a standby, and lock waits.
  constexpr auto passing =
      std::to_array<std::string_view>({"08", "40", "53", "57", "25006", "25P03", "25P04", "55P03"});
  return state.empty() || std::ranges::any_of(passing, [&](std::string_view start) { return state.starts_with(start); })
             ? ErrorKind::overloaded
             : ErrorKind::internal;
}

}  // namespace

void wait_for_postgres(const std::function<void()>& attempt) {
  for (const std::int64_t until_ms = now_ms() + postgres_patience_ms;; std::this_thread::sleep_for(reconnect_pause)) {
    try {
      attempt();
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::overloaded || now_ms() > until_ms) throw;
    }
  }
}

void PostgresSession::connect() {
  if (failure_) std::rethrow_exception(failure_);
  if (connection_) return;
  // Its own message would quote the address, password and all.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed(PQconninfoParse(url_.c_str(), nullptr),
                                                                            PQconninfoFree);
  if (!parsed)
    refuse("--catalog must be like postgresql://USER@HOST:5432/DATABASE, with special characters percent-encoded");
  // The address comes last, so what it says stands.
  const std::array names{
      "connect_timeout",     "target_session_attrs", "application_name", "keepalives_idle",
      "keepalives_interval", "tcp_user_timeout",     "dbname",           static_cast<const char*>(nullptr)};
  const std::array values{"5", "read-write", "nilas",      "5",
                          "2", "15000",      url_.c_str(), static_cast<const char*>(nullptr)};
  connection_ = {PQconnectdbParams(names.data(), values.data(), 1), PQfinish};
  check(PQstatus(connection_.get()) == CONNECTION_OK);
  // By default they go to standard error.
  PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
  check(PQenterPipelineMode(connection_.get()) == 1);
  execute_script(session_settings);
}

void PostgresSession::reset() {
  connection_.reset();
  prepared_.clear();
  awaited_.clear();
  failure_ = nullptr;
}

void PostgresSession::check(bool succeeded, const PGresult* result) {
  if (succeeded) return;
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const ErrorKind kind = kind_of_state(state != nullptr ? state : "");
  const std::string_view cause = message != nullptr ? message : PQerrorMessage(connection_.get());
  failure_ = std::make_exception_ptr(Error(
      kind, std::string(kind == ErrorKind::invalid ? "A name is too long for PostgreSQL: " : "PostgreSQL failed: ")
                .append(trim(cause.substr(0, cause.find('\n'))))));
  // At once, so that its locks are free.
  connection_.reset();
  awaited_.clear();
  std::rethrow_exception(failure_);
}

void PostgresSession::run(const std::function<void()>& step) {
  if (use_ == Use::transactions) {
    step();
    return;
  }
  wait_for_postgres([&] {
    if (failure_) reset();
    step();
  });
}

void PostgresSession::send(std::string_view statement, Parameters parameters, std::function<void(Result)> take) {
  connect();
  const Arguments arguments(parameters);
  const auto count = static_cast<int>(parameters.size());
  auto known = prepared_.find(statement);
  if (known == prepared_.end()) {
    known = prepared_.emplace(statement, "s" + std::to_string(prepared_.size())).first;
    std::string text(statement);
    std::ranges::replace(text, '?', '$');
    check(PQsendPrepare(connection_.get(), known->second.c_str(), text.c_str(), count, arguments.types.data()) == 1);
    awaited_.emplace_back();
  }
  check(PQsendQueryPrepared(connection_.get(), known->second.c_str(), count, arguments.values.data(),
                            arguments.sizes.data(), arguments.forms.data(), binary_form) == 1);
  awaited_.push_back(std::move(take));
}

void PostgresSession::drain() {
  if (failure_ && use_ == Use::transactions) std::rethrow_exception(failure_);
  if (awaited_.empty()) return;
  check(PQpipelineSync(connection_.get()) == 1);
  for (; !awaited_.empty(); awaited_.pop_front()) {
    Result result(PQgetResult(connection_.get()), PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    check(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK, result.get());
    if (awaited_.front()) awaited_.front()(std::move(result));
    // A null ends each statement's results.
    PQclear(PQgetResult(connection_.get()));
  }
  const Result end(PQgetResult(connection_.get()), PQclear);
  check(PQresultStatus(end.get()) == PGRES_PIPELINE_SYNC, end.get());
}

void PostgresSession::execute(std::string_view statement, Parameters parameters,
                              std::function<void(std::int64_t)> counted) {
  run([&] {
    send(statement, parameters, [counted](Result result) {
      if (counted) counted(parse_integer(PQcmdTuples(result.get())).value_or(0));
    });
    if (use_ == Use::queries || awaited_.size() >= most_awaited) drain();
  });
}

void PostgresSession::execute_script(const std::string& script) {
  connect();
  drain();
  check(PQexitPipelineMode(connection_.get()) == 1);
  const Result result(PQexec(connection_.get(), script.c_str()), PQclear);
  const ExecStatusType status = PQresultStatus(result.get());
  check(status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK, result.get());
  check(PQenterPipelineMode(connection_.get()) == 1);
}

std::vector<PostgresSession::Result> PostgresSession::fetch(std::string_view statement,
                                                            std::span<const Parameters> rows) {
  std::vector<Result> results;
  run([&] {
    results.clear();
    for (const Parameters& parameters : rows)
      send(statement, parameters, [&](Result result) { results.push_back(std::move(result)); });
    drain();
  });
  return results;
}

void PostgresSession::each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit) {
  visit_rows(fetch(statement, {&parameters, 1}).front().get(), visit);
}

void visit_rows(const pg_result* result, const std::function<void(Row&)>& visit) {
  for (int number = 0; number < PQntuples(result); ++number) {
    PostgresRow row(result, number);
    visit(row);
  }
}

int PostgresSession::socket() const {
  return PQsocket(connection_.get());
}

std::vector<std::string> PostgresSession::take_notifications() {
  connect();
  check(PQconsumeInput(connection_.get()) == 1);
  std::vector<std::string> messages;
  while (const std::unique_ptr<PGnotify, decltype(&PQfreemem)> note{PQnotifies(connection_.get()), PQfreemem}) {
    if (note->be_pid != PQbackendPID(connection_.get())) messages.emplace_back(note->extra);
  }
  return messages;
}

}  // namespace nilas::sql
