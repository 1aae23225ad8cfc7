#include "storage/sqlite_session.h"

#include <sqlite3.h>

#include "base/error.h"
#include "storage/log_sync.h"

namespace nilas::sql {
namespace {

constexpr int busy_timeout_ms = 10'000;

struct Binder {
  sqlite3_stmt* statement;
  int index;

  // SQLite takes a null pointer for NULL, and an empty view may have one.
  static const char* data(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(std::optional<std::int64_t> value) const {
    return value ? sqlite3_bind_int64(statement, index, *value) : sqlite3_bind_null(statement, index);
  }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, data(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, data(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
  }
};

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::optional<std::int64_t> optional_integer() override {
    const int column = column_++;
    return sqlite3_column_type(statement_, column) == SQLITE_NULL
               ? std::nullopt
               : std::optional<std::int64_t>(sqlite3_column_int64(statement_, column));
  }

  std::string text() override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column_));
    const int size = sqlite3_column_bytes(statement_, column_++);
    return size > 0 ? std::string(bytes, size) : std::string();
  }

 private:
  sqlite3_stmt* statement_;
  int column_ = 0;
};

}  // namespace

SqliteSession::SqliteSession(const std::string& file) : connection_(nullptr, sqlite3_close_v2) {
  // Counting its memory takes a global lock for each allocation.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  check(sqlite3_open_v2(file.c_str(), std::out_ptr(connection_),
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, file_system_name()));
  check(sqlite3_busy_timeout(connection_.get(), busy_timeout_ms));
  checkpoint_on_close(false);
  const auto note_length = [](void* session, sqlite3* /*connection*/, const char* /*database*/, int pages) {
    static_cast<SqliteSession*>(session)->log_pages_ = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection_.get(), note_length, this);
}

void SqliteSession::checkpoint_on_close(bool on) {
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, on ? 0 : 1, nullptr));
}

void SqliteSession::execute(std::string_view statement, Parameters parameters,
                            std::function<void(std::int64_t)> counted) {
  std::int64_t rows = 0;
  each(statement, parameters, [&](Row&) { ++rows; });
  if (counted) counted(statement.starts_with("SELECT") ? rows : sqlite3_changes64(connection_.get()));
}

void SqliteSession::execute_script(const std::string& script) {
  check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

void SqliteSession::each(std::string_view statement, Parameters parameters, const std::function<void(Row&)>& visit) {
  const Statement running(prepare(statement), sqlite3_reset);
  int index = 0;
  for (const Parameter& parameter : parameters) check(std::visit(Binder{running.get(), ++index}, parameter));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(running.get())) == SQLITE_ROW) {
    SqliteRow row(running.get());
    visit(row);
  }
  if (code != SQLITE_DONE) check(code);
}

bool SqliteSession::in_transaction() const {
  return sqlite3_get_autocommit(connection_.get()) == 0;
}

sqlite3_stmt* SqliteSession::prepare(std::string_view statement) {
  if (const auto found = prepared_.find(statement); found != prepared_.end()) return found->second.get();
  Statement prepared(nullptr, sqlite3_finalize);
  check(sqlite3_prepare_v3(connection_.get(), statement.data(), static_cast<int>(statement.size()),
                           SQLITE_PREPARE_PERSISTENT, std::out_ptr(prepared), nullptr));
  return prepared_.emplace(statement, std::move(prepared)).first->second.get();
}

void SqliteSession::check(int code) const {
  if (code == SQLITE_OK) return;
  ErrorKind kind = ErrorKind::internal;
  if (code == SQLITE_FULL) kind = ErrorKind::disk_full;
  if (code == SQLITE_BUSY) kind = ErrorKind::overloaded;
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) kind = ErrorKind::corrupt;
  fail(kind, "The catalog store failed: {}", connection_ ? sqlite3_errmsg(connection_.get()) : sqlite3_errstr(code));
}

}  // namespace nilas::sql
