#pragma once

#include <string>

#include "storage/folder.h"
#include "storage/schema.h"

namespace nilas::storage {

inline constexpr const char* format_name = "format";
inline constexpr const char* master_key_name = "master.key";
inline constexpr const char* admin_key_name = "admin-key.json";
/// How the name starts of a catalog store that is being made.
inline constexpr const char* draft_catalog_name = "draft-catalog";

/// An installation's folder, whether or not a server is using it. Throws, saying what to do, when there is none there.
Folder open_installation(const std::string& path);
/// Whether it has the format of this build.
bool is_up_to_date(const Folder& installation);
std::string catalog_file_in(const Folder& installation);
std::string storage_folder_in(const Folder& installation);

/// The folder that holds one installation, locked against a second server for as long as this lives.
class DataDirectory {
 public:
  /// Creates it if need be. Throws, saying what to do, when it cannot be written, is in use, holds something else or
  /// has a newer format; the last two are left untouched. One of an older format is marked as being of this one.
  explicit DataDirectory(const std::string& path);

  [[nodiscard]] bool has_catalog() const;
  [[nodiscard]] bool has_tables() const;
  /// Makes a draft that is closed, and has an empty log, the catalog store, durably. The other drafts go.
  void install_catalog(const std::string& draft) const;
  void remove_draft_catalogs() const;

  /// Throws `corrupt` when there are tables but no catalog store, which a server would take for a first start.
  void check_catalog_is_there() const;

  [[nodiscard]] const Folder& folder() const { return folder_; }
  [[nodiscard]] std::string catalog_file() const { return catalog_file_in(folder_); }
  [[nodiscard]] std::string storage_folder() const { return storage_folder_in(folder_); }

 private:
  Folder folder_;
  File lock_;
};

}  // namespace nilas::storage
