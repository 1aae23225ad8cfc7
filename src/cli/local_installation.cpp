#include "cli/local_installation.h"

#include <sys/stat.h>

#include "base/error.h"
#include "cli/connection.h"
#include "storage/data_directory.h"

namespace nilas::cli {
namespace {

/// With no server there, finishes what the last one left in the journal.
storage::Folder recovered(storage::Folder data) {
  try {
    const storage::DataDirectory locked(data.path());
    locked.check_catalog_is_there();
    const storage::LocalObjectStore objects(locked.storage_folder());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::already_exists) throw;
    if (!is_up_to_date(data))
      refuse("The server on {} is an older Nilas. Use its command, or restart it first.", data.path());
  }
  return data;
}

}  // namespace

storage::Folder open_own_installation(const Arguments& arguments) {
  storage::Folder data = storage::open_installation(data_directory_of(arguments));
  const std::string file = data.path() + '/' + storage::format_name;
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) fail_errno("open", file);
  if (status.st_uid != ::geteuid()) {
    refuse("Run this as the user that the server runs as: sudo -u '#{}' nilas data ...", status.st_uid);
  }
  return data;
}

LocalInstallation::LocalInstallation(const Arguments& arguments)
    : folder_(recovered(open_own_installation(arguments))),
      store_(catalog_file_in(folder_)),
      objects_(storage::Folder(storage_folder_in(folder_))) {}

}  // namespace nilas::cli
