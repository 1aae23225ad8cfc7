#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

/// Statements are written in the SQL that SQLite and PostgreSQL share, with parameters ?1, ?2 and so on.
namespace nilas::sql {

struct Blob {
  std::string_view bytes;
};

using Parameter = std::variant<std::int64_t, std::string_view, Blob, std::optional<std::int64_t>>;
using Parameters = std::initializer_list<Parameter>;

/// One result row, read from left to right. A braced initializer list keeps that order; a call's arguments do not.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t integer();
  std::optional<std::int64_t> optional_integer();
  /// Text or a blob; empty for NULL.
  std::string text();

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

/// One connection, for one thread at a time. A failure throws `disk_full`, `overloaded`, `corrupt` or `internal`.
class Session {
 public:
  explicit Session(const std::string& file);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Returns how many rows the statement changed.
  std::int64_t execute(std::string_view statement, Parameters parameters = {});
  /// Several statements, with no parameters or results.
  void execute_script(const char* script);
  /// `visit` must not run the same statement.
  void each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit);
  bool exists(std::string_view statement, Parameters parameters = {});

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
