#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "iceberg/scan/decoded_manifest.h"
#include "iceberg/scan/planner.h"

namespace nilas::iceberg {

struct FileScanTask {
  /// From `open_file_json`.
  std::string_view file_json;
  FileStats stats;
  /// Numbers in the scan's `DeleteFiles`.
  std::span<const std::uint32_t> deletes;
  /// JSON. It is always sent: Java fails on a task without one, and PyIceberg takes that for true.
  std::string_view residual;
};

/// Writes tasks as JSON, with each delete file that they need once.
class PageBuilder {
 public:
  explicit PageBuilder(std::span<const std::int32_t> stats_columns) : stats_columns_(stats_columns) {}

  /// `deletes` may be null when the task has none.
  void add(const FileScanTask& task, const DeleteFiles* deletes);
  [[nodiscard]] std::size_t size() const { return tasks_.size() + deletes_.size(); }
  ScanPage finish() &&;

 private:
  std::span<const std::int32_t> stats_columns_;
  std::string tasks_ = "[";
  std::string deletes_ = "[";
  std::unordered_map<std::uint32_t, std::int64_t> places_;
};

}  // namespace nilas::iceberg
