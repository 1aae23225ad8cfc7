#pragma once

namespace nilas::sql {

/// The name of SQLite's usual file system, but with a write-ahead log that is synced by `fdatasync`. Its own `fsync`
/// also stores the file's time, for which ext4 and XFS commit their journal.
const char* file_system_name();

}  // namespace nilas::sql
