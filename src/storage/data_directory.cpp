#include "storage/data_directory.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::storage {
namespace {

/// Gives a failure of the disk its advice.
template <typename Step>
auto or_advise(const std::string& path, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    fail(error.kind(), "The data directory {} cannot be used. {}. Make it writable, or choose another with --data.",
         path, error.what());
  }
}

void check_contents(const Folder& folder) {
  const std::optional<std::string> text = or_advise(folder.path(), [&] { return folder.read_file(format_name); });
  if (!text) {
    const auto is_harmless = [](const std::string& name) {
      return name == "lock" || name == "format.new" || name == "lost+found" || name.starts_with('.');
    };
    if (std::ranges::all_of(folder.names(), is_harmless)) return;
    refuse("{} holds other files and is not a Nilas data directory. Choose an empty or new folder with --data.",
           folder.path());
  }
  const std::optional<std::int64_t> version = parse_integer(trim(*text));
  if (!version || *version < 1) {
    fail(ErrorKind::corrupt, "{}/{} does not hold a format version. Restore it from a backup.", folder.path(),
         format_name);
  }
  if (*version > format_version) {
    fail(ErrorKind::unsupported,
         "The data directory {} has format version {}, and this Nilas reads up to version {}. Upgrade Nilas.",
         folder.path(), *version, format_version);
  }
}

File lock(const Folder& folder) {
  check_contents(folder);
  File file = or_advise(folder.path(), [&] { return folder.create_file("lock"); });
  if (!file.try_lock()) {
    fail(ErrorKind::already_exists,
         "Another Nilas server is using the data directory {}. Stop that one, or choose another directory with --data.",
         folder.path());
  }
  return file;
}

}  // namespace

Folder open_installation(const std::string& path) {
  Folder folder(std::filesystem::absolute(path));
  if (!folder.open_file(format_name)) refuse("{} is not a Nilas data directory. Name the server's with --data.", path);
  check_contents(folder);
  return folder;
}

bool is_up_to_date(const Folder& installation) {
  return parse_integer(trim(installation.read_file(format_name).value_or(""))) == format_version;
}

std::string catalog_file_in(const Folder& installation) {
  return installation.path() + "/catalog.db";
}

std::string storage_folder_in(const Folder& installation) {
  return installation.path() + "/storage";
}

DataDirectory::DataDirectory(const std::string& path)
    : folder_(or_advise(path, [&] { return Folder::create(path); })), lock_(lock(folder_)) {
  if (is_up_to_date(folder_)) return;
  or_advise(path, [&] { folder_.write_file(format_name, fmt::format("{}\n", format_version)); });
}

bool DataDirectory::has_catalog() const {
  const std::optional<File> file = folder_.open_file(catalog_file());
  return file && file->size() > 0;
}

bool DataDirectory::has_tables() const {
  return !std::ranges::all_of(folder_.names("storage"), [](const std::string& name) { return name.starts_with('.'); });
}

void DataDirectory::install_catalog(const std::string& draft) const {
  folder_.open_to_change(draft).sync();
  // The log of the old one must never be applied to the new.
  for (const char* suffix : {"-wal", "-shm"}) folder_.remove(catalog_file() + suffix);
  folder_.sync();
  if (!folder_.rename(draft, catalog_file())) fail_errno("replace", catalog_file());
  remove_draft_catalogs();
  folder_.sync();
}

void DataDirectory::remove_draft_catalogs() const {
  for (const std::string& name : folder_.names()) {
    if (name.starts_with(draft_catalog_name)) folder_.remove(name);
  }
}

void DataDirectory::check_catalog_is_there() const {
  if (has_catalog() || !has_tables()) return;
  fail(
      ErrorKind::corrupt,
      "{} is missing or empty, but {} holds tables. 'nilas data rebuild' finds them again; 'nilas data restore' brings "
      "back a backup, with its users too.",
      catalog_file(), storage_folder());
}

}  // namespace nilas::storage
