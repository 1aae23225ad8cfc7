#include "iceberg/scan/planner.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/scan/bind_filter.h"
#include "iceberg/scan/page_builder.h"
#include "iceberg/scan/partition_filter.h"
#include "iceberg/scan/scan_token.h"
#include "iceberg/scan/value_range.h"

namespace nilas::iceberg {
namespace {

// Work is counted in tests of one predicate on one file.
constexpr std::size_t work_per_page = 1'000'000;
constexpr std::size_t work_to_decode_file = 64;
constexpr std::size_t work_to_read_manifest = 2048;
/// About as many as fill a page.
constexpr std::size_t files_per_plan_task = 8000;

class PagePlanner {
 public:
  PagePlanner(const ScanSource& source, const Scan& scan, std::size_t page_bytes)
      : source_(source),
        rest_(scan),
        page_bytes_(page_bytes),
        filter_(bind_filter(scan.filter, {source.table.find_schema(scan.schema_id), scan.case_sensitive})),
        manifests_(source.manifests(scan)),
        page_(scan.stats_columns) {
    rest_.range.end_manifest = std::min(rest_.range.end_manifest, manifests_->data.size());
  }

  ScanPage plan() && {
    for (ScanRange& range = rest_.range; range.manifest < range.end_manifest && !should_stop(); ++range.manifest) {
      const ManifestFile& manifest = manifests_->data[range.manifest];
      if (may_match(manifest) && !plan_manifest(manifest)) break;
      range.file = 0;
    }
    ScanPage page = std::move(page_).finish();
    if (!has_enough_rows_) page.plan_tasks = divide_rest();
    return page;
  }

 private:
  /// What the filter makes of one partition.
  struct Verdict {
    bool known = false;
    bool may_match = false;
    /// Worked out for the partition's first task.
    std::string residual;
  };

  [[nodiscard]] bool should_stop() const {
    return work_ >= work_per_page || page_.size() > std::max<std::size_t>(page_bytes_, 2) || has_enough_rows_;
  }

  const PartitionFilter& filter_of(const ManifestFile& manifest) {
    const auto found = by_spec_.find(manifest.spec_id);
    if (found != by_spec_.end()) return found->second;
    return by_spec_.try_emplace(manifest.spec_id, filter_, spec_of(source_.table, manifest.spec_id)).first->second;
  }

  bool may_match(const ManifestFile& manifest) { return filter_of(manifest).may_match(manifest); }

  /// Left until a data manifest needs it.
  void prepare() {
    if (work_per_file_ > 0) return;
    std::vector<const ManifestFile*> matching;
    for (const ManifestFile& manifest : manifests_->deletes) {
      if (may_match(manifest)) matching.push_back(&manifest);
    }
    if (!matching.empty()) deletes_ = source_.deletes(matching);
    std::set<std::int32_t> columns = deletes_ ? deletes_->index().equality_columns() : std::set<std::int32_t>();
    columns.insert(rest_.stats_columns.begin(), rest_.stats_columns.end());
    work_per_file_ = 1;
    filter_.for_each_test([&](const Expression& test) {
      columns.insert(test.predicate.column);
      ++work_per_file_;
    });
    columns_.assign(columns.begin(), columns.end());
  }

  /// Plans from `rest_.range.file`, at least one file, and returns whether it reached the manifest's end.
  bool plan_manifest(const ManifestFile& listed) {
    prepare();
    const auto [manifest, was_cached] = source_.data(listed, columns_);
    const PartitionFilter& partition_filter = filter_of(listed);
    std::vector<Verdict> verdicts(manifest->partitions().size());
    const std::size_t count = manifest->files().size();
    for (std::size_t& next = rest_.range.file; next < count;) {
      plan_file(*manifest, next, partition_filter, verdicts[manifest->files()[next].partition]);
      if (++next < count && should_stop()) return false;
    }
    if (!was_cached) work_ += work_to_read_manifest + (count * work_to_decode_file);
    return true;
  }

  [[nodiscard]] bool is_in_scan(const DataManifest::File& file) const {
    if (file.record_count == 0 && filter_.kind != Expression::Kind::always) return false;
    return !rest_.after_snapshot_id ||
           (file.status == EntryStatus::added && manifests_->appends.contains(file.snapshot_id));
  }

  void plan_file(const DataManifest& manifest, std::size_t place, const PartitionFilter& filter, Verdict& verdict) {
    work_ += work_per_file_;
    const DataManifest::File& file = manifest.files()[place];
    const DataManifest::Partition& partition = manifest.partitions()[file.partition];
    if (!verdict.known) verdict = {.known = true, .may_match = filter.may_match(partition.values)};
    const FileStats stats = manifest.stats_of(place);
    if (!verdict.may_match || !is_in_scan(file) || !iceberg::may_match(filter_, stats)) return;

    if (verdict.residual.empty()) verdict.residual = filter.residual(partition.values);
    find_deletes(
        {.path = file.path, .partition = partition.key, .sequence_number = file.sequence_number, .stats = stats});
    page_.add({.file_json = file.json, .stats = stats, .deletes = numbers_, .residual = verdict.residual},
              deletes_.get());
    if (rest_.min_rows && numbers_.empty() && verdict.residual == "true" && file.record_count > 0) {
      has_enough_rows_ = file.record_count >= *rest_.min_rows;
      if (!has_enough_rows_) *rest_.min_rows -= file.record_count;
    }
  }

  void find_deletes(const DeleteTarget& target) {
    numbers_.clear();
    if (!deletes_) return;
    const DeleteIndex& index = deletes_->index();
    work_ += index.find(target, numbers_) * work_per_file_;
    std::erase_if(numbers_, [&](std::uint32_t number) { return !iceberg::may_match(filter_, index.stats_of(number)); });
  }

  std::size_t estimate_files(const ManifestFile& manifest) {
    if (!may_match(manifest)) return 0;
    const auto count = [](const EntryCounts& counts) { return std::max(counts.files.value_or(100), 0); };
    return (work_to_read_manifest / work_to_decode_file) + count(manifest.added) + count(manifest.existing);
  }

  /// Ranges of about the same number of files. A scan that wants only some rows goes on in one piece.
  std::vector<std::string> divide_rest() {
    const ScanRange whole = rest_.range;
    std::vector<std::size_t> files;
    std::size_t total = 0;
    for (std::size_t i = whole.manifest; i < whole.end_manifest; ++i) {
      total += files.emplace_back(estimate_files(manifests_->data[i]));
    }
    if (total == 0) return {};
    const std::size_t room = page_bytes_ / scan_token(source_.table_id, rest_).size();
    const std::size_t most = rest_.min_rows ? 1 : std::clamp<std::size_t>(room, 1, limits::plan_tasks_per_page);
    const std::size_t share = std::max(files_per_plan_task, (total + most - 1) / most);

    std::vector<std::string> tokens;
    std::size_t gathered = 0;
    for (std::size_t i = 0; total > 0; ++i) {
      gathered += files[i];
      if (gathered < std::min(share, total)) continue;
      total -= std::exchange(gathered, 0);
      rest_.range.end_manifest = whole.manifest + i + 1;
      tokens.push_back(scan_token(source_.table_id, rest_));
      rest_.range = {.manifest = rest_.range.end_manifest};
    }
    return tokens;
  }

  const ScanSource& source_;
  /// The scan, less what has been planned.
  Scan rest_;
  std::size_t page_bytes_;
  Expression filter_;
  std::shared_ptr<const ScannedManifests> manifests_;
  PageBuilder page_;
  std::map<std::int32_t, PartitionFilter> by_spec_;
  std::shared_ptr<const DeleteFiles> deletes_;
  std::vector<std::int32_t> columns_;
  std::vector<std::uint32_t> numbers_;
  std::size_t work_per_file_ = 0;
  std::size_t work_ = 0;
  bool has_enough_rows_ = false;
};

}  // namespace

ScanPage plan_page(const ScanSource& source, const Scan& scan, std::size_t page_bytes) {
  invariant(source.table.find_schema(scan.schema_id) != nullptr);
  return PagePlanner(source, scan, page_bytes).plan();
}

}  // namespace nilas::iceberg
