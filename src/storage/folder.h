#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "storage/object_store.h"

/// The local disk. All file I/O but SQLite's goes through here; a failure throws `disk_full` or `internal`.
namespace nilas::storage {

class File {
 public:
  File(Descriptor descriptor, std::string name) : descriptor_(std::move(descriptor)), name_(std::move(name)) {}

  void append(std::string_view bytes);
  void write(std::int64_t offset, std::string_view bytes);
  void truncate(std::int64_t size);
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::string read_all() const;
  /// Fills `into` unless the file ends first, and returns how much it read.
  [[nodiscard]] std::size_t read(std::int64_t offset, std::span<char> into) const;
  /// Makes the file durable, but not its name. After a failure the system may take what was written for stored, so
  /// only writing it again can make it durable.
  void sync();
  /// As `sync`, for the bytes and the size alone.
  void sync_contents();
  /// Has the disk begin on these bytes, and promises nothing.
  void start_sync(std::int64_t offset, std::int64_t length);
  /// Gives back the room of the first bytes, if the file system can. They may read as zeros from then on.
  void discard_start(std::int64_t length);
  /// Lets the system use the memory of what is synced for something else.
  void leave_cache();
  /// Takes a lock that lasts as long as this file is open. False when another process holds it.
  bool try_lock();

 private:
  Descriptor descriptor_;
  std::string name_;
  std::int64_t size_ = 0;
  std::int64_t flushed_ = 0;
};

struct FileStatus {
  std::string path;
  std::int64_t size = 0;
  /// When it was last written, renamed or linked.
  std::int64_t changed_ms = 0;
};

/// An open folder. Paths are relative to it; what it makes is readable by the owner alone. Thread-safe.
class Folder {
 public:
  /// Throws when `path` is not a folder that can be read.
  explicit Folder(std::string path);
  /// Makes the folder and its parents first, durably.
  static Folder create(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Empties a file that exists.
  [[nodiscard]] File create_file(const std::string& path) const;
  /// Keeps what a file holds, and creates one that is absent.
  [[nodiscard]] File open_to_change(const std::string& path) const;
  /// Nothing when no regular file is there.
  [[nodiscard]] std::optional<File> open_file(const std::string& path) const;
  [[nodiscard]] std::optional<std::string> read_file(const std::string& path) const;
  /// Replaces a small file of this folder whole, durably.
  void write_file(const std::string& name, std::string_view contents) const;

  /// These two return false when a file is where a folder is needed, or the reverse, and `rename` also when a folder
  /// is missing. Neither is durable before `sync`.
  [[nodiscard]] bool make_folder(const std::string& path) const;
  [[nodiscard]] bool rename(const std::string& from, const std::string& to) const;
  void link(const std::string& from, const std::string& to) const;
  /// Makes the names in a folder durable.
  void sync(const std::string& folder = ".") const;
  /// Makes everything durable that is on the same file system.
  void sync_file_system() const;
  [[nodiscard]] Space space() const;

  /// Removes a file, or a folder with all that is in it, if there is one.
  void remove(const std::string& path) const;
  /// Whether there was an empty folder to remove.
  [[nodiscard]] bool remove_if_empty(const std::string& folder) const;
  /// None when there is no such folder.
  [[nodiscard]] std::vector<std::string> names(const std::string& folder = ".") const;
  /// The regular files of a folder, at any depth. It follows no link.
  void walk(const std::string& folder, const std::function<void(const FileStatus&)>& visit) const;

 private:
  std::string path_;
  Descriptor descriptor_;
};

}  // namespace nilas::storage
