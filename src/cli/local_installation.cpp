#include "cli/local_installation.h"

#include <sys/stat.h>

#include "base/error.h"
#include "cli/connection.h"
#include "recovery/backup.h"
#include "recovery/pairing.h"
#include "storage/data_directory.h"
#include "storage/s3/store.h"

namespace nilas::cli {
namespace {

/// With no server there, finishes what the last one left in the journal.
storage::Folder recovered(storage::Folder data, BackEnds& back_ends) {
  // A backup is whole by itself, whatever the variables say of the server that it came from.
  if (recovery::is_backup(data)) back_ends = {};
  check_back_ends(data, back_ends);
  try {
    const storage::DataDirectory locked(data.path());
    if (!back_ends.postgres_url) locked.check_catalog_is_there();
    if (!back_ends.s3) const storage::LocalObjectStore objects(locked.storage_folder());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::already_exists) throw;
    if (!is_up_to_date(data))
      refuse("The server on {} is an older Nilas. Use its command, or restart it first.", data.path());
  }
  return data;
}

std::unique_ptr<storage::ObjectStore> objects_to_read(const storage::Folder& data, const BackEnds& back_ends) {
  if (back_ends.s3) return std::make_unique<storage::S3ObjectStore>(*back_ends.s3);
  return std::make_unique<storage::LocalObjectStore>(storage::Folder(storage_folder_in(data)));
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

LocalInstallation::LocalInstallation(storage::Folder data, BackEnds back_ends)
    : folder_(recovered(std::move(data), back_ends)),
      store_(back_ends.open_catalog_store(folder_)),
      objects_(objects_to_read(folder_, back_ends)) {
  if (back_ends.any()) recovery::check_pair(*store_, *objects_);
}

}  // namespace nilas::cli
