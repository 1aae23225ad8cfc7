#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace nilas::worker {

/// A file that need not survive a crash, so nothing hurries it to the disk. Failures throw `disk_full` or `internal`.
class ScratchFile {
 public:
  /// Makes the file if there is none.
  explicit ScratchFile(std::string path);
  /// One that is gone once it is closed.
  static ScratchFile temporary(const std::string& folder);

  void write(std::int64_t offset, std::string_view bytes) const;
  void append(std::string_view bytes);
  /// Fills `into` unless the file ends first, and returns how much it read.
  [[nodiscard]] std::size_t read(std::int64_t offset, std::span<char> into) const;
  /// How much has been appended.
  [[nodiscard]] std::int64_t size() const { return size_; }

 private:
  std::string path_;
  Descriptor descriptor_;
  std::int64_t size_ = 0;
};

/// One that no other file of this process has.
std::string next_scratch_name();

}  // namespace nilas::worker
