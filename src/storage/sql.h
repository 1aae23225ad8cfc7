#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// Statements are written in the SQL that SQLite and PostgreSQL share, with parameters ?1, ?2 and so on.
namespace nilas::sql {

struct Blob {
  std::string_view bytes;
};

using Parameter = std::variant<std::int64_t, std::string_view, Blob, std::optional<std::int64_t>>;

/// A braced list, or any other row of values. It only points to them.
struct Parameters : std::span<const Parameter> {
  using span::span;
  Parameters(std::initializer_list<Parameter> values) : span(values.begin(), values.size()) {}
};

/// One result row, read from left to right. A braced initializer list keeps that order; a call's arguments do not.
class Row {
 public:
  virtual ~Row() = default;

  virtual std::optional<std::int64_t> optional_integer() = 0;
  /// 0 for NULL.
  std::int64_t integer() { return optional_integer().value_or(0); }
  /// Text or a blob; empty for NULL.
  virtual std::string text() = 0;
};

/// One connection, for one thread at a time. A failure throws `disk_full`, `overloaded`, `corrupt` or `internal`.
/// Statements run in order, but one whose result is not awaited may be sent, and may fail, with a later one.
class Session {
 public:
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  /// `counted`, if there is one, learns how many rows the statement gave or changed, by the end of the next `settle`
  /// or `each`. It must not throw or use the session.
  virtual void execute(std::string_view statement, Parameters parameters = {},
                       std::function<void(std::int64_t)> counted = {}) = 0;
  virtual void settle() = 0;
  /// Several statements, with no parameters or results.
  virtual void execute_script(const std::string& script) = 0;
  /// `visit` must not run the same statement.
  virtual void each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit) = 0;

  /// Returns how many rows the statement gave or changed.
  std::int64_t count(std::string_view statement, Parameters parameters = {}) {
    std::int64_t result = 0;
    execute(statement, parameters, [&](std::int64_t rows) { result = rows; });
    settle();
    return result;
  }
  bool exists(std::string_view statement, Parameters parameters = {}) { return count(statement, parameters) > 0; }

  template <typename Read>
  auto all(std::string_view statement, Parameters parameters, const Read& read) {
    std::vector<std::invoke_result_t<Read, Row&>> results;
    each(statement, parameters, [&](Row& row) { results.push_back(std::invoke(read, row)); });
    return results;
  }

  /// For a statement that yields one row at most.
  template <typename Read>
  auto one(std::string_view statement, Parameters parameters, const Read& read) {
    std::optional<std::invoke_result_t<Read, Row&>> result;
    each(statement, parameters, [&](Row& row) { result = std::invoke(read, row); });
    return result;
  }
};

}  // namespace nilas::sql
