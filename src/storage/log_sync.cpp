#include "storage/log_sync.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/error.h"

namespace nilas::sql {
namespace {

sqlite3_vfs* usual_file_system() {
  static sqlite3_vfs* const usual = sqlite3_vfs_find(nullptr);
  return usual;
}

/// Follows SQLite's own state of an open log.
struct OpenLog {
  sqlite3_io_methods methods;
  int (*close)(sqlite3_file*);
  /// SQLite does not give its own away. It takes no locks on a log, so closing this one drops none.
  int descriptor;

  static OpenLog& of(sqlite3_file* file) {
    return *reinterpret_cast<OpenLog*>(reinterpret_cast<char*>(file) + usual_file_system()->szOsFile);
  }
};

int sync_log(sqlite3_file* file, int /*flags*/) {
  return ::fdatasync(OpenLog::of(file).descriptor) == 0 ? SQLITE_OK : SQLITE_IOERR_FSYNC;
}

int close_log(sqlite3_file* file) {
  ::close(OpenLog::of(file).descriptor);
  return OpenLog::of(file).close(file);
}

int open_any_file(sqlite3_vfs* /*self*/, sqlite3_filename name, sqlite3_file* file, int flags, int* granted) {
  const int result = usual_file_system()->xOpen(usual_file_system(), name, file, flags, granted);
  if (result != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return result;
  OpenLog& log = OpenLog::of(file) = {*file->pMethods, file->pMethods->xClose, ::open(name, O_RDONLY | O_CLOEXEC)};
  log.methods.xSync = sync_log;
  log.methods.xClose = close_log;
  if (log.descriptor >= 0) file->pMethods = &log.methods;
  return SQLITE_OK;
}

}  // namespace

const char* file_system_name() {
  static const sqlite3_vfs* const registered = [] {
    static sqlite3_vfs ours = *usual_file_system();
    ours.zName = "nilas";
    ours.szOsFile += sizeof(OpenLog);
    ours.xOpen = open_any_file;
    invariant(sqlite3_vfs_register(&ours, 0) == SQLITE_OK);
    return &ours;
  }();
  return registered->zName;
}

}  // namespace nilas::sql
