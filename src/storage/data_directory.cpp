#include "storage/data_directory.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::storage {
namespace {

constexpr const char* format_file = "format";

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
  const std::optional<std::string> text = or_advise(folder.path(), [&] { return folder.read_file(format_file); });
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
         format_file);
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
  Folder folder(path);
  if (!folder.open_file(format_file)) refuse("{} is not a Nilas data directory. Name the server's with --data.", path);
  check_contents(folder);
  return folder;
}

std::string catalog_file_in(const Folder& installation) {
  return installation.path() + "/catalog.db";
}

DataDirectory::DataDirectory(const std::string& path)
    : folder_(or_advise(path, [&] { return Folder::create(path); })), lock_(lock(folder_)) {
  if (folder_.open_file(format_file)) return;
  or_advise(path, [&] { folder_.write_file(format_file, fmt::format("{}\n", format_version)); });
}

void DataDirectory::check_catalog_is_there() const {
  const std::optional<File> file = folder_.open_file(catalog_file());
  if (char first = 0; file && file->read(0, {&first, 1}) == 1) return;
  if (std::ranges::all_of(folder_.names("storage"), [](const std::string& name) { return name.starts_with('.'); }))
    return;
  fail(ErrorKind::corrupt, "{} is missing or empty, but {} holds tables. Restore it from a backup.", catalog_file(),
       storage_folder());
}

}  // namespace nilas::storage
