#include "storage/postgres/shared_queries.h"

#include <unordered_map>

#include <fmt/format.h>

namespace nilas::storage {
namespace {

constexpr std::size_t most_postgres_readers = 16;

/// Spells parameters so that no two rows of them read alike.
struct RowSpelling {
  explicit RowSpelling(sql::Parameters parameters) {
    for (const sql::Parameter& parameter : parameters) std::visit(*this, parameter);
  }

  void operator()(std::optional<std::int64_t> number) { text += number ? fmt::format("#{}", *number) : "#null"; }
  void operator()(std::string_view bytes) { text += fmt::format("'{}'{}", bytes.size(), bytes); }
  void operator()(sql::Blob blob) { (*this)(blob.bytes); }

  std::string text;
};

}  // namespace

SharedQueries::SharedQueries(const std::string& url)
    : connections_(most_postgres_readers,
                   [url] { return std::make_unique<sql::PostgresSession>(url, sql::PostgresSession::Use::queries); }) {}

void SharedQueries::answer(std::string_view statement, std::span<Query* const> queries) {
  std::vector<sql::Parameters> distinct;
  std::vector<std::size_t> places;
  std::unordered_map<std::string, std::size_t> known;
  for (const Query* query : queries) {
    const auto [place, is_new] = known.try_emplace(RowSpelling(query->parameters).text, distinct.size());
    if (is_new) distinct.push_back(query->parameters);
    places.push_back(place->second);
  }
  auto fetched = dynamic_cast<sql::PostgresSession&>(*connections_.lease()).fetch(statement, distinct);
  const std::vector<std::shared_ptr<const pg_result>> results(std::move_iterator(fetched.begin()),
                                                              std::move_iterator(fetched.end()));
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i]->rows = results[places[i]];
}

void SharedQueries::each(std::string_view statement, sql::Parameters parameters,
                         const std::function<void(sql::Row&)>& visit) {
  Query own{parameters};
  lines_.get(std::string(statement))->submit(own, [&](std::span<Query* const> queries) {
    try {
      answer(statement, queries);
    } catch (...) {
      for (Query* query : queries) query->failure = std::current_exception();
    }
  });
  if (own.failure) std::rethrow_exception(own.failure);
  sql::visit_rows(own.rows.get(), visit);
}

void SharedQueries::execute(std::string_view statement, sql::Parameters parameters,
                            std::function<void(std::int64_t)> counted) {
  std::int64_t rows = 0;
  each(statement, parameters, [&](sql::Row&) { ++rows; });
  if (counted) counted(rows);
}

}  // namespace nilas::storage
