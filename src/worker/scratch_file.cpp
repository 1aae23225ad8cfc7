#include "worker/scratch_file.h"

#include <atomic>

#include <fcntl.h>

#include "base/error.h"

namespace nilas::worker {

ScratchFile::ScratchFile(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  if (!descriptor_) fail_errno("open", path_);
}

ScratchFile ScratchFile::temporary(const std::string& folder) {
  ScratchFile file(folder + '/' + next_scratch_name());
  if (::unlink(file.path_.c_str()) != 0) fail_errno("remove", file.path_);
  return file;
}

void ScratchFile::write(std::int64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), offset);
    if (written < 0) fail_errno("write", path_);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void ScratchFile::append(std::string_view bytes) {
  write(size_, bytes);
  size_ += std::ssize(bytes);
}

std::size_t ScratchFile::read(std::int64_t offset, std::span<char> into) const {
  std::span<char> left = into;
  while (!left.empty()) {
    const ssize_t count = ::pread(descriptor_.get(), left.data(), left.size(), offset);
    if (count < 0) fail_errno("read", path_);
    if (count == 0) break;
    left = left.subspan(count);
    offset += count;
  }
  return into.size() - left.size();
}

std::string next_scratch_name() {
  static std::atomic<std::uint64_t> count = 0;
  return std::to_string(++count);
}

}  // namespace nilas::worker
