#include "disk.h"

#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/ids.h"
#include "storage/folder.h"

namespace nilas::crash {
namespace {

std::optional<std::pair<dev_t, ino_t>> identity(int folder, const std::string& path) {
  struct stat status{};
  if (::fstatat(folder, path.c_str(), &status, AT_EMPTY_PATH) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

}  // namespace

// In memory, where no inode's number is used twice.
Disk::Disk(Image image) : image_(std::move(image)), path_("/dev/shm/nilas-disk-" + random_uuid()) {
  invariant(mounted == nullptr);
  fill(0, path_);
  const std::scoped_lock lock(mutex);
  mounted = this;
}

Disk::~Disk() {
  const std::scoped_lock lock(mutex);
  mounted = nullptr;
  std::filesystem::remove_all(path_);
}

void Disk::fill(int node, const std::string& path) {
  const Node& source = image_.at(node);
  if (source.is_folder) {
    std::filesystem::create_directory(path);
  } else {
    std::ofstream(path, std::ios::binary) << source.shown.bytes;
  }
  nodes_[identity(AT_FDCWD, path).value()] = node;
  for (const auto& [name, inner] : source.shown.names) fill(inner, std::filesystem::path(path) / name);
}

int Disk::node_at(int folder, const std::string& path) const {
  const auto found = nodes_.find(identity(folder, path).value_or({}));
  return found == nodes_.end() ? no_node : found->second;
}

int Disk::adopt(int folder, const std::string& path, bool is_folder) {
  return nodes_[identity(folder, path).value()] = image_.add(is_folder);
}

std::optional<std::string> Disk::find_difference() const {
  return compare(0, ".");
}

std::optional<std::string> Disk::compare(int node, const std::string& path) const {
  const storage::Folder root(path_);
  const Node& expected = image_.at(node);
  if (!expected.is_folder) return root.read_file(path) == expected.shown.bytes ? std::nullopt : std::optional(path);
  std::vector<std::string> names = root.names(path);
  std::erase_if(names, [](const std::string& name) { return name.ends_with("-shm"); });
  if (names.size() != expected.shown.names.size()) return path;
  for (const auto& [name, inner] : expected.shown.names) {
    if (auto difference = compare(inner, std::filesystem::path(path) / name)) return difference;
  }
  return std::nullopt;
}

}  // namespace nilas::crash
