#pragma once

#include <string>

#include "storage/folder.h"

namespace nilas::storage {

/// The version of docs/storage-format.md that this build reads and writes.
inline constexpr int format_version = 1;

/// An installation's folder, whether or not a server is using it. Throws, saying what to do, when there is none there.
Folder open_installation(const std::string& path);
std::string catalog_file_in(const Folder& installation);

/// The folder that holds one installation, locked against a second server for as long as this lives.
class DataDirectory {
 public:
  /// Creates it if need be. Throws, saying what to do, when it cannot be written, is in use, holds something else or
  /// has a newer format; the last two are left untouched.
  explicit DataDirectory(const std::string& path);

  /// Throws `corrupt` when there are tables but no catalog store, which a server would take for a first start.
  void check_catalog_is_there() const;

  [[nodiscard]] const Folder& folder() const { return folder_; }
  [[nodiscard]] std::string catalog_file() const { return catalog_file_in(folder_); }
  [[nodiscard]] std::string storage_folder() const { return folder_.path() + "/storage"; }

 private:
  Folder folder_;
  File lock_;
};

}  // namespace nilas::storage
