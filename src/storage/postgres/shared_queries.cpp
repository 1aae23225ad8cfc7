#include "storage/postgres/shared_queries.h"

#include <fmt/format.h>

namespace nilas::storage {
namespace {

constexpr std::size_t most_postgres_readers = 16;

/// Spells parameters so that no two rows of them read alike.
struct QueryKey {
  void operator()(std::optional<std::int64_t> number) { text += number ? fmt::format("#{}", *number) : "#null"; }
  void operator()(std::string_view bytes) { text += fmt::format("'{}'{}", bytes.size(), bytes); }
  void operator()(sql::Blob blob) { (*this)(blob.bytes); }

  std::string text;
};

}  // namespace

SharedQueries::SharedQueries(const std::string& url)
    : connections_(most_postgres_readers,
                   [url] { return std::make_unique<sql::PostgresSession>(url, sql::PostgresSession::Use::queries); }) {}

SharedQueries::Answer SharedQueries::ask(std::string_view statement, sql::Parameters parameters) {
  QueryKey key;
  key(statement);
  for (const sql::Parameter& parameter : parameters) std::visit(key, parameter);

  std::unique_lock lock(mutex_);
  Line& line = lines_[key.text];
  ++line.askers;
  lock.unlock();
  Answer own;
  line.batcher.submit(own, [&](std::span<Answer* const> waiting) {
    Answer answer;
    try {
      answer.rows = dynamic_cast<sql::PostgresSession&>(*connections_.lease()).fetch(statement, parameters);
    } catch (...) {
      answer.failure = std::current_exception();
    }
    for (Answer* each : waiting) *each = answer;
  });
  lock.lock();
  if (--line.askers == 0) lines_.erase(key.text);
  return own;
}

void SharedQueries::each(std::string_view statement, sql::Parameters parameters,
                         const std::function<void(sql::Row&)>& visit) {
  const Answer answer = ask(statement, parameters);
  if (answer.failure) std::rethrow_exception(answer.failure);
  sql::visit_rows(answer.rows.get(), visit);
}

void SharedQueries::execute(std::string_view statement, sql::Parameters parameters,
                            std::function<void(std::int64_t)> counted) {
  std::int64_t rows = 0;
  each(statement, parameters, [&](sql::Row&) { ++rows; });
  if (counted) counted(rows);
}

}  // namespace nilas::storage
