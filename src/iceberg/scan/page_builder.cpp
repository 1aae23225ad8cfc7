#include "iceberg/scan/page_builder.h"

#include <utility>

#include "iceberg/json_writer.h"
#include "iceberg/scan/file_json.h"

namespace nilas::iceberg {

void PageBuilder::add(const FileScanTask& task, const DeleteFiles* deletes) {
  // A page that is no longer small is likely to fill, and growing it by steps would copy it again and again.
  constexpr std::size_t small_bytes = 32 * limits::kib;
  if (tasks_.size() > small_bytes) tasks_.reserve(limits::scan_page_bytes + small_bytes);

  if (tasks_.size() > 1) tasks_ += ',';
  tasks_.append(R"({"data-file":)").append(task.file_json);
  append_stats_json(task.stats, stats_columns_, tasks_);
  tasks_.append(R"(},"residual-filter":)").append(task.residual);
  std::string_view separator = R"(,"delete-file-references":[)";
  for (const std::uint32_t number : task.deletes) {
    const auto [place, is_new] = places_.try_emplace(number, std::ssize(places_));
    if (is_new) deletes_.append(place->second > 0 ? "," : "").append(deletes->json(number));
    append_number(place->second, tasks_ += std::exchange(separator, ","));
  }
  tasks_ += task.deletes.empty() ? "}" : "]}";
}

ScanPage PageBuilder::finish() && {
  return {.file_scan_tasks = std::move(tasks_ += ']'), .delete_files = std::move(deletes_ += ']')};
}

}  // namespace nilas::iceberg
