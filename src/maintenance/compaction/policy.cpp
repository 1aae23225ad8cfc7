#include "maintenance/compaction/policy.h"

#include <algorithm>

#include "base/limits.h"

namespace nilas::maintenance {
namespace {

constexpr std::size_t fewest_files = 5;
/// A file that compaction wrote is rewritten again only into this many times its rows. With the first merge of five,
/// a fifth rewrite of any row takes 5 * 8^4 = 20,480 appends of its size.
constexpr double least_growth = 8;
constexpr double heavy_deleted_share = 0.1;
constexpr std::int64_t fewest_delete_files = 5;
/// What opening one more file costs a query, as bytes that it could have read instead.
constexpr std::int64_t open_cost_bytes = limits::mib;

bool deletes_weigh(const Candidate& file) {
  const std::int64_t burden_bytes = file.delete_bytes + (file.delete_files * open_cost_bytes);
  return file.deleted_share >= heavy_deleted_share ||
         (file.delete_files >= fewest_delete_files && burden_bytes >= file.bytes / 10);
}

bool leaves_fewer(std::span<const Candidate> files, std::span<const std::size_t> chosen, std::int64_t target_bytes) {
  double bytes = 0;
  for (const std::size_t place : chosen) bytes += static_cast<double>(files[place].bytes);
  return chosen.size() > 1 && bytes <= static_cast<double>(target_bytes) * static_cast<double>(chosen.size() - 1);
}

}  // namespace

bool is_small(std::int64_t bytes, std::int64_t target_bytes) {
  return bytes < target_bytes / 4 * 3;
}

std::vector<std::size_t> choose_worthwhile(std::span<const Candidate> files, std::int64_t target_bytes) {
  std::vector<std::size_t> chosen;
  std::vector<std::size_t> compacted;
  double rows = 0;
  for (std::size_t place = 0; place < files.size(); ++place) {
    const Candidate& file = files[place];
    if (deletes_weigh(file) || (is_small(file.bytes, target_bytes) && !file.compacted)) {
      chosen.push_back(place);
      rows += static_cast<double>(file.rows);
    } else if (is_small(file.bytes, target_bytes)) {
      compacted.push_back(place);
    }
  }
  std::ranges::sort(compacted, {}, [&](std::size_t place) { return files[place].rows; });
  std::size_t joining = 0;
  double bytes = 0;
  for (std::size_t i = 0; i < compacted.size(); ++i) {
    const Candidate& file = files[compacted[i]];
    rows += static_cast<double>(file.rows);
    bytes += static_cast<double>(file.bytes);
    // Once they fill a file they are never rewritten again, so they need not wait for more.
    const bool fills_a_file = bytes >= static_cast<double>(target_bytes) && i + 1 >= fewest_files;
    if (rows >= least_growth * static_cast<double>(file.rows) || fills_a_file) joining = i + 1;
  }
  chosen.append_range(std::span(compacted).first(joining));
  std::ranges::sort(chosen);
  const bool for_deletes = std::ranges::any_of(chosen, [&](std::size_t place) { return deletes_weigh(files[place]); });
  if (!for_deletes && (chosen.size() < fewest_files || !leaves_fewer(files, chosen, target_bytes))) chosen.clear();
  return chosen;
}

std::vector<std::size_t> choose_all_useful(std::span<const Candidate> files, std::int64_t target_bytes) {
  std::vector<std::size_t> chosen;
  bool needed = false;
  for (std::size_t place = 0; place < files.size(); ++place) {
    const Candidate& file = files[place];
    const bool must = file.delete_files > 0 || file.unsorted;
    needed = needed || must;
    if (must || is_small(file.bytes, target_bytes)) chosen.push_back(place);
  }
  if (!needed && !leaves_fewer(files, chosen, target_bytes)) chosen.clear();
  return chosen;
}

}  // namespace nilas::maintenance
