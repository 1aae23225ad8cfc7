#include "recovery/backup.h"

#include <filesystem>

#include "access/directory.h"
#include "access/principals.h"
#include "base/error.h"
#include "base/text.h"
#include "storage/local_object_store.h"
#include "storage/sqlite_store.h"

namespace nilas::recovery {
namespace {

constexpr const char* mark_file = "backup-of";
/// Holds the mark of the backup, in a folder that a restore has not finished.
constexpr const char* restoring_name = "restoring";

/// The role of the admins is made at the first start and never goes, so its id tells installations apart.
std::string installation_id(catalog::Catalog& catalog) {
  return catalog.store.read(
      [](sql::Session& session) { return access::get_principal(session, access::admin_role).id; });
}

void check_apart(const std::string& source, const std::string& target) {
  const std::string from = std::filesystem::weakly_canonical(source) / "";
  const std::string to = std::filesystem::weakly_canonical(std::filesystem::absolute(target)) / "";
  if (to.starts_with(from) || from.starts_with(to)) refuse("Choose a folder that is apart from {}", source);
}

void copy_keys(const storage::Folder& from, const storage::Folder& to) {
  for (const char* name : {storage::master_key_name, storage::admin_key_name}) {
    const std::optional<std::string> contents = from.read_file(name);
    if (contents && contents != to.read_file(name)) to.write_file(name, *contents);
  }
}

}  // namespace

Mirrored back_up(catalog::Catalog& source, const storage::Folder& data, const std::string& folder,
                 const Progress& progress) {
  check_apart(data.path(), folder);
  const storage::DataDirectory target(folder);
  const std::string id = installation_id(source);
  if (const std::optional<std::string> mark = target.folder().read_file(mark_file); mark && trim(*mark) != id) {
    refuse("{} is a backup of another installation, which this one would replace. Choose a new folder.", folder);
  } else if (!mark) {
    if (target.has_catalog() || target.has_tables()) refuse("{} is a data directory. Choose a new folder.", folder);
    target.folder().write_file(mark_file, id + '\n');
  }
  copy_keys(data, target.folder());
  return mirror(source, target, progress);
}

Mirrored restore(const std::string& backup, const std::string& folder, const Progress& progress) {
  check_apart(backup, folder);
  const storage::Folder from(backup);
  const std::optional<std::string> mark = from.read_file(mark_file);
  if (!mark) refuse("{} is not a backup that 'nilas data backup' made", backup);
  const storage::DataDirectory source(backup);
  if (!source.has_catalog()) refuse("The first backup into {} never finished", backup);

  const storage::DataDirectory target(folder);
  const bool resumes = target.folder().read_file(restoring_name) == mark;
  if (!resumes && (target.has_catalog() || target.has_tables())) {
    refuse("{} holds an installation, whose newer data a restore would remove. Choose a new folder with --data.",
           folder);
  }
  target.folder().write_file(restoring_name, *mark);
  copy_keys(from, target.folder());
  storage::SqliteStore store(source.catalog_file());
  storage::LocalObjectStore objects(source.storage_folder());
  catalog::Catalog catalog{store, objects};
  Mirrored result = mirror(catalog, target, progress);
  target.folder().remove(restoring_name);
  target.folder().sync();
  return result;
}

bool is_backup(const storage::Folder& folder) {
  return folder.open_file(mark_file).has_value();
}

void check_is_no_backup(const storage::Folder& folder) {
  if (folder.open_file(restoring_name)) refuse("A restore into {} was cut short. Run it again.", folder.path());
  if (!is_backup(folder)) return;
  refuse(
      "{0} is a backup, and the next one would undo any change to it. Copy it with 'nilas data restore {0}' or, to use "
      "it where it is, delete {0}/{1}.",
      folder.path(), mark_file);
}

}  // namespace nilas::recovery
