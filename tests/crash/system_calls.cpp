// The C library's calls that read, change or sync files, defined again so that they pass through the mounted disk.
// This program's definitions come before the library's for SQLite and the C++ library too.

#include <cerrno>
#include <cstdarg>
#include <filesystem>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "disk.h"

namespace nilas::crash {
namespace {

/// One call, which concerns a file, or a name in a folder.
class SystemCall {
 public:
  explicit SystemCall(int file) : node_(disk_ != nullptr ? disk_->node_at(file, "") : no_node) {}

  SystemCall(int folder, const std::filesystem::path& path) : name_(path.filename()) {
    // SQLite's shared memory is no part of what it stores.
    if (disk_ != nullptr && !name_.ends_with("-shm")) node_ = disk_->node_at(folder, path.parent_path() / ".");
  }

  [[nodiscard]] bool is_simulated() const { return node_ != no_node; }
  [[nodiscard]] Fault fault() const { return fault_; }
  [[nodiscard]] Disk& disk() const { return *disk_; }
  [[nodiscard]] Node& node() const { return disk_->image().edit(node_); }
  [[nodiscard]] int named() const {
    const std::map<std::string, int>& names = disk_->image().at(node_).shown.names;
    return names.contains(name_) ? names.at(name_) : no_node;
  }

  /// Makes the real call, unless this step is to fail, and tells the disk what it did.
  template <typename Effect, typename... Arguments>
  int step(Action action, const Effect& effect, long number, Arguments... arguments) {
    if (fails(action)) return -1;
    const int result = static_cast<int>(::syscall(number, arguments...));
    if (result >= 0 && is_simulated()) effect();
    return result;
  }

  bool fails(Action action) {
    if (is_simulated()) fault_ = disk_->on_step(action);
    if (fault_ != Fault::none) errno = fault_ == Fault::no_space ? ENOSPC : EIO;
    return fault_ != Fault::none;
  }

  void name(int target) const { node().change({.names = {{name_, target}}}); }

  /// Within one folder the two names change together.
  void move_from(const SystemCall& source) const {
    if (source.node_ == node_) {
      node().change({.names = {{name_, source.named()}, {source.name_, no_node}}});
    } else {
      name(source.named());
      source.name(no_node);
    }
  }

 private:
  std::scoped_lock<std::recursive_mutex> lock_{Disk::mutex};
  Disk* disk_ = Disk::mounted;
  int node_ = no_node;
  std::string name_;
  Fault fault_ = Fault::none;
};

int open_at(int folder, const char* path, int flags, va_list more) {
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(more, mode_t) : 0;
  SystemCall call(folder, path);
  const bool creates = call.is_simulated() && (flags & O_CREAT) != 0 && call.named() == no_node;
  if (!creates && (flags & O_TRUNC) == 0) return static_cast<int>(::syscall(SYS_openat, folder, path, flags, mode));
  const auto effect = [&] {
    creates ? call.name(call.disk().adopt(folder, path, false)) : call.disk().image().edit(call.named()).change({});
  };
  return call.step(Action::write, effect, SYS_openat, folder, path, flags, mode);
}

void finish_sync(Node& node, Fault fault) {
  if (fault == Fault::none) node.sync();
  if (fault == Fault::lost_sync) node.lose_pages();
}

int sync_file(int file) {
  SystemCall call(file);
  // Nothing outside the disk need outlive the test.
  if (!call.is_simulated()) return 0;
  const bool failed = call.fails(Action::sync);
  finish_sync(call.node(), call.fault());
  return failed ? -1 : 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, cert-dcl50-cpp, modernize-avoid-variadic-functions)
extern "C" {

int openat(int folder, const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_at(folder, path, flags, more);
  va_end(more);
  return file;
}

int open64(const char* path, int flags, ...) {
  va_list more;
  va_start(more, flags);
  const int file = open_at(AT_FDCWD, path, flags, more);
  va_end(more);
  return file;
}

ssize_t pread(int file, void* into, size_t count, off_t offset) {
  return SystemCall(file).step(Action::read, [] {}, SYS_pread64, file, into, count, offset);
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
  SystemCall call(file);
  const bool failed = call.fails(Action::write);
  if (failed) count = call.fault() == Fault::no_space ? count / 2 : 0;
  const ssize_t written = ::syscall(SYS_pwrite64, file, bytes, count, offset);
  if (written > 0 && call.is_simulated()) call.node().write(offset, {static_cast<const char*>(bytes), count});
  return failed ? -1 : written;
}

int ftruncate(int file, off_t size) noexcept {
  SystemCall call(file);
  const auto effect = [&] { call.node().change({.size = static_cast<std::size_t>(size)}); };
  return call.step(Action::remove, effect, SYS_ftruncate, file, size);
}

int mkdirat(int folder, const char* path, mode_t mode) noexcept {
  SystemCall call(folder, path);
  const auto effect = [&] { call.name(call.disk().adopt(folder, path, true)); };
  return call.step(Action::write, effect, SYS_mkdirat, folder, path, mode);
}

int linkat(int from_folder, const char* from, int folder, const char* path, int flags) noexcept {
  SystemCall call(folder, path);
  const auto effect = [&] { call.name(SystemCall(from_folder, from).named()); };
  return call.step(Action::write, effect, SYS_linkat, from_folder, from, folder, path, flags);
}

int renameat(int from_folder, const char* from, int folder, const char* path) noexcept {
  SystemCall call(folder, path);
  const auto effect = [&] { call.move_from(SystemCall(from_folder, from)); };
  return call.step(Action::write, effect, SYS_renameat, from_folder, from, folder, path);
}

int unlinkat(int folder, const char* path, int flags) noexcept {
  SystemCall call(folder, path);
  return call.step(Action::remove, [&] { call.name(no_node); }, SYS_unlinkat, folder, path, flags);
}

int syncfs(int file) noexcept {
  SystemCall call(file);
  if (!call.is_simulated()) return 0;
  const bool failed = call.fails(Action::sync);
  Image& image = call.disk().image();
  for (int node = 0; node < image.size(); ++node) {
    if (!image.at(node).unsynced.empty()) finish_sync(image.edit(node), call.fault());
  }
  return failed ? -1 : 0;
}

int fsync(int file) {
  return sync_file(file);
}
int fdatasync(int file) {
  return sync_file(file);
}
ssize_t pread64(int file, void* into, size_t count, off_t offset) {
  return pread(file, into, count, offset);
}
ssize_t pwrite64(int file, const void* bytes, size_t count, off_t offset) {
  return pwrite(file, bytes, count, offset);
}
int ftruncate64(int file, off_t size) noexcept {
  return ftruncate(file, size);
}
int unlink(const char* path) noexcept {
  return unlinkat(AT_FDCWD, path, 0);
}
int remove(const char* path) noexcept {
  return unlinkat(AT_FDCWD, path, std::filesystem::is_directory(path) ? AT_REMOVEDIR : 0);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, cert-dcl50-cpp, modernize-avoid-variadic-functions)

}  // namespace nilas::crash
