#pragma once

#include "storage/sql.h"

namespace nilas::storage {

/// The version of docs/storage-format.md that this build reads and writes.
inline constexpr int format_version = 2;

/// Brings the tables up to this format version, as a step of the caller's transaction. `count_tables` says how many of
/// the tables `buckets` and `format` exist, and `translate` puts a script of schema/ into the store's dialect.
/// Throws `unsupported` for a newer version.
void update_schema(sql::Session& session, std::string_view count_tables,
                   const std::function<std::string(std::string)>& translate);

/// Gives `visit` each row of a table.
using ReadTable = std::function<void(const std::string& select, const std::function<void(sql::Row&)>& visit)>;
/// Fills an empty store from another of either kind. `sqlite` is whichever is SQLite: it knows the columns' types.
void copy_rows(sql::Session& sqlite, const ReadTable& read, sql::Session& to);

}  // namespace nilas::storage
