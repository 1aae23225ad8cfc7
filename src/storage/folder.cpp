#include "storage/folder.h"

#include <cerrno>
#include <filesystem>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/error.h"
#include "base/limits.h"
#include "storage/failed_syncs.h"

namespace nilas::storage {
namespace {

constexpr mode_t file_mode = 0600;
constexpr mode_t folder_mode = 0700;
constexpr std::int64_t flush_every_bytes = 2 * limits::mib;

[[noreturn]] void fail_with(const std::error_code& error, std::string_view action, std::string_view subject) {
  errno = error.value();
  fail_errno(action, subject);
}

void each_name(const std::string& root, const std::string& folder, const std::function<void(std::string)>& visit) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(root + "/" + folder, error)) {
    visit(entry.path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory) fail_with(error, "list", folder);
}

}  // namespace

void File::append(std::string_view bytes) {
  write(size_, bytes);
  size_ += std::ssize(bytes);
  // A large file goes to the disk a piece at a time, so that nobody else's sync waits behind much of it.
  if (size_ - flushed_ >= flush_every_bytes) {
    // A failure is reported once, and so must not be left for the closing sync to find.
    if (flushed_ > 0 && ::sync_file_range(descriptor_.get(), 0, flushed_, SYNC_FILE_RANGE_WAIT_BEFORE) != 0)
      fail_errno("write", name_);
    start_sync(flushed_, size_ - flushed_);
    flushed_ = size_;
  }
}

void File::write(std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset);
    if (written < 0) fail_errno("write", name_);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void File::truncate(std::int64_t size) {
  if (::ftruncate(descriptor_.get(), size) != 0) fail_errno("shorten", name_);
}

std::int64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_.get(), &status) != 0) fail_errno("examine", name_);
  return status.st_size;
}

std::string File::read_all() const {
  std::string contents(size(), '\0');
  contents.resize(read(0, contents));
  return contents;
}

std::size_t File::read(std::int64_t offset, std::span<char> into) const {
  std::size_t total = 0;
  while (total < into.size()) {
    const ssize_t count =
        ::pread(descriptor_.get(), into.data() + total, into.size() - total, offset + static_cast<off_t>(total));
    if (count < 0) fail_errno("read", name_);
    if (count == 0) break;
    total += count;
  }
  return total;
}

void File::sync() {
  if (::fsync(descriptor_.get()) != 0) fail_errno("sync", name_);
}

void File::sync_contents() {
  if (::fdatasync(descriptor_.get()) != 0) fail_errno("sync", name_);
}

void File::start_sync(std::int64_t offset, std::int64_t length) {
  ::sync_file_range(descriptor_.get(), offset, length, SYNC_FILE_RANGE_WRITE);
}

void File::discard_start(std::int64_t length) {
  ::fallocate(descriptor_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, length);
}

void File::leave_cache() {
  ::posix_fadvise(descriptor_.get(), 0, 0, POSIX_FADV_DONTNEED);
}

bool File::try_lock() {
  if (::flock(descriptor_.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail_errno("lock", name_);
  return false;
}

Folder::Folder(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!descriptor_) fail_errno("open the folder", path_);
}

Folder Folder::create(const std::string& path) {
  std::filesystem::path place = std::filesystem::absolute(path).lexically_normal();
  if (!place.has_filename()) place = place.parent_path();
  if (::access(place.c_str(), F_OK) != 0) static_cast<void>(create(place.parent_path()).make_folder(place));
  Folder folder(place);
  // An empty one may be the work of a process that ended before it could sync.
  if (::access(place.parent_path().c_str(), W_OK | R_OK) == 0 && folder.names().empty()) {
    folder.sync("..");
  }
  return folder;
}

File Folder::create_file(const std::string& path) const {
  Descriptor file(::openat(descriptor_.get(), path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, file_mode));
  if (!file) fail_errno("create", path);
  return {std::move(file), path};
}

File Folder::open_to_change(const std::string& path) const {
  Descriptor file(::openat(descriptor_.get(), path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, file_mode));
  if (!file) fail_errno("open", path);
  return {std::move(file), path};
}

std::optional<File> Folder::open_file(const std::string& path) const {
  Descriptor file(::openat(descriptor_.get(), path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) fail_errno("open", path);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return File(std::move(file), path);
}

std::optional<std::string> Folder::read_file(const std::string& path) const {
  return open_file(path).transform(&File::read_all);
}

void Folder::write_file(const std::string& name, std::string_view contents) const {
  const std::string draft = name + ".new";
  File file = create_file(draft);
  file.append(contents);
  file.sync();
  if (!rename(draft, name)) fail_errno("replace", name);
  sync();
}

bool Folder::make_folder(const std::string& path) const {
  if (::mkdirat(descriptor_.get(), path.c_str(), folder_mode) == 0) return true;
  if (errno == ENOTDIR) return false;
  struct stat status{};
  if (errno != EEXIST || ::fstatat(descriptor_.get(), path.c_str(), &status, 0) != 0) {
    fail_errno("create the folder", path);
  }
  return S_ISDIR(status.st_mode);
}

bool Folder::rename(const std::string& from, const std::string& to) const {
  if (::renameat(descriptor_.get(), from.c_str(), descriptor_.get(), to.c_str()) == 0) return true;
  if (errno != EISDIR && errno != ENOTDIR && errno != ENOENT) fail_errno("create", to);
  return false;
}

void Folder::link(const std::string& from, const std::string& to) const {
  if (::linkat(descriptor_.get(), from.c_str(), descriptor_.get(), to.c_str(), 0) != 0) fail_errno("link", from);
}

void Folder::sync(const std::string& folder) const {
  const Descriptor opened(::openat(descriptor_.get(), folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!opened || ::fsync(opened.get()) != 0) fail_errno("sync the folder", folder);
}

void Folder::sync_file_system() const {
  if (::syncfs(descriptor_.get()) == 0) return;
  ++failed_file_system_syncs;
  fail_errno("sync the file system of", path_);
}

Space Folder::space() const {
  struct statvfs status{};
  if (::fstatvfs(descriptor_.get(), &status) != 0) fail_errno("measure", path_);
  return {static_cast<std::int64_t>(status.f_bavail * status.f_frsize),
          static_cast<std::int64_t>(status.f_blocks * status.f_frsize)};
}

void Folder::remove(const std::string& path) const {
  if (::unlinkat(descriptor_.get(), path.c_str(), 0) == 0 || errno == ENOENT || errno == ENOTDIR) return;
  if (errno != EISDIR) fail_errno("remove", path);
  std::error_code error;
  std::filesystem::remove_all(path_ + "/" + path, error);
  if (error) fail_with(error, "remove", path);
}

bool Folder::remove_if_empty(const std::string& folder) const {
  if (::unlinkat(descriptor_.get(), folder.c_str(), AT_REMOVEDIR) == 0) return true;
  if (errno != ENOTEMPTY && errno != ENOENT && errno != ENOTDIR && errno != EBUSY) fail_errno("remove", folder);
  return false;
}

std::vector<std::string> Folder::names(const std::string& folder) const {
  std::vector<std::string> result;
  each_name(path_, folder, [&](std::string name) { result.push_back(std::move(name)); });
  return result;
}

void Folder::walk(const std::string& folder, const std::function<void(const FileStatus&)>& visit) const {
  for (std::vector<std::string> waiting{folder}; !waiting.empty();) {
    const std::string next = std::move(waiting.back());
    waiting.pop_back();
    each_name(path_, next, [&](const std::string& name) {
      std::string path = next + '/' + name;
      struct stat status{};
      if (::fstatat(descriptor_.get(), path.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT) fail_errno("examine", path);
      } else if (S_ISDIR(status.st_mode)) {
        waiting.push_back(std::move(path));
      } else if (S_ISREG(status.st_mode)) {
        visit({std::move(path), status.st_size, (status.st_ctim.tv_sec + 1) * 1000});
      }
    });
  }
}

}  // namespace nilas::storage
