#include "maintenance/compaction/plan.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "iceberg/manifest/partition_type.h"
#include "iceberg/properties.h"
#include "maintenance/compaction/policy.h"

namespace nilas::maintenance {
namespace {

/// What one run takes on. These bound its memory, and how long an automatic run keeps other tables waiting.
constexpr std::size_t most_surveyed_files = 200'000;
constexpr std::size_t most_inputs = 50'000;
constexpr std::size_t most_delete_links = 4'000'000;
constexpr double most_rows = 1 << 28;
constexpr std::int64_t automatic_run_targets = 16;

/// A partition's files that might be rewritten.
struct Partition {
  std::vector<LiveFile> files;
  std::vector<Candidate> candidates;
  /// For each, the rows of those of its delete files that are shared with the whole partition.
  std::vector<double> shared_deletes;
  double rows = 0;
};

double share(double part, double whole) {
  return part / std::max(whole, 1.0);
}

class Planner {
 public:
  Planner(const Job& job, const TableFiles& files) : job_(job), files_(files) {
    const std::int64_t target =
        iceberg::integer_property(files.metadata().properties, "write.target-file-size-bytes", 0);
    plan_.options = {job.settings.strategy, target > 0 ? target : job.settings.target_file_bytes};
    for (const iceberg::ManifestFile& manifest : files.manifests()) {
      if (manifest.content != iceberg::ManifestContent::data) continue;
      table_rows_ += static_cast<double>(manifest.added.rows.value_or(0)) +
                     static_cast<double>(manifest.existing.rows.value_or(0));
      plan_.manifests_without_inputs.insert(manifest.path);
    }
  }

  CompactionPlan plan() && {
    const std::size_t count = files_.manifests().size();
    for (std::size_t i = 0; i < count; ++i) {
      job_.progress("Reading manifests", static_cast<std::int64_t>(i), static_cast<std::int64_t>(count));
      files_.each_data_file(i, [&](LiveFile& file) { survey(file); });
    }
    for (auto& [key, partition] : partitions_) choose(partition);
    for (const auto& [reason, files] : left_alone_) {
      plan_.notes.push_back(
          fmt::format("{} data {} left alone: {}.", files, files == 1 ? "file is" : "files are", reason));
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Candidate describe(const iceberg::ContentFile& file) const {
    const iceberg::SortOrder& order = files_.metadata().default_sort_order();
    const Strategy strategy = plan_.options.strategy;
    const bool compacted = is_compaction_output(file.path);
    const bool in_order =
        strategy == Strategy::z_order ? compacted && file.sort_order_id != order.id : file.sort_order_id == order.id;
    return {.bytes = file.size_bytes,
            .rows = file.record_count,
            .compacted = compacted,
            .unsorted = job_.requested && strategy != Strategy::binpack && !order.fields.empty() && !in_order};
  }

  void survey(LiveFile& live) {
    const iceberg::ContentFile& file = live.entry.file;
    Partition& partition = partitions_[iceberg::partition_key(live.spec_id, file.partition)];
    partition.rows += static_cast<double>(file.record_count);
    Candidate candidate = describe(file);
    std::optional<std::string> obstacle = why_not_rewritable(job_.table, file);
    double shared_deletes = 0;
    for (const std::size_t place : files_.deletes_for(live)) {
      const LiveFile& deletes = files_.deletes()[place];
      const iceberg::ContentFile& delete_file = deletes.entry.file;
      if (const auto reason = obstacle ? std::nullopt : why_not_rewritable(job_.table, delete_file)) {
        obstacle = "with a delete file " + *reason;
      }
      ++candidate.delete_files;
      candidate.delete_bytes += std::clamp<std::int64_t>(
          delete_file.content_size_bytes.value_or(delete_file.size_bytes), 0, limits::object_bytes);
      const auto rows = static_cast<double>(delete_file.record_count);
      if (delete_file.content == iceberg::FileContent::position_deletes && delete_file.sole_data_file() != nullptr) {
        candidate.deleted_share += share(rows, static_cast<double>(file.record_count));
      } else if (deletes.spec_id != live.spec_id) {
        candidate.deleted_share += share(rows, table_rows_);
      } else {
        shared_deletes += rows;
      }
    }
    if (!is_small(candidate.bytes, plan_.options.target_file_bytes) && candidate.delete_files == 0 &&
        !candidate.unsorted)
      return;
    if (obstacle) {
      ++left_alone_[*obstacle];
    } else if (make_room()) {
      partition.files.push_back(std::move(live));
      partition.candidates.push_back(candidate);
      partition.shared_deletes.push_back(shared_deletes);
    }
  }

  /// At the limit, the files of partitions that have nothing to rewrite so far make way for the rest.
  bool make_room() {
    if (surveyed_ >= most_surveyed_files && !plan_.partial) {
      for (auto& [key, partition] : partitions_) {
        if (!selection(partition).empty()) continue;
        surveyed_ -= partition.files.size();
        partition = {.rows = partition.rows};
      }
      plan_.partial = surveyed_ >= most_surveyed_files / 2;
    }
    if (surveyed_ >= most_surveyed_files) return false;
    ++surveyed_;
    return true;
  }

  [[nodiscard]] std::vector<std::size_t> selection(const Partition& partition) const {
    std::vector<Candidate> candidates = partition.candidates;
    for (std::size_t i = 0; i < candidates.size(); ++i)
      candidates[i].deleted_share += share(partition.shared_deletes[i], partition.rows);
    return (job_.requested ? choose_all_useful : choose_worthwhile)(candidates, plan_.options.target_file_bytes);
  }

  [[nodiscard]] bool is_full() const {
    return inputs_ >= most_inputs || rows_ >= most_rows || delete_links_ >= most_delete_links ||
           (!job_.requested && bytes_ / automatic_run_targets >= static_cast<double>(plan_.options.target_file_bytes));
  }

  void choose(Partition& partition) {
    std::vector<std::size_t> chosen = selection(partition);
    if (chosen.empty()) return;
    if (is_full()) {
      plan_.partial = true;
      return;
    }
    // Oldest first, so that rows which arrived together stay together.
    std::ranges::reverse(chosen);
    std::ranges::stable_sort(chosen, {},
                             [&](std::size_t place) { return partition.files[place].entry.sequence_number; });
    const LiveFile& first = partition.files[chosen.front()];
    FileGroup& group = plan_.groups.emplace_back(first.spec_id, first.entry.file.partition);
    std::unordered_map<std::size_t, std::size_t> places_in_group;
    for (const std::size_t place : chosen) {
      // A group that is begun may run over, so that it is never too small to be of use.
      if (is_full() && group.inputs.size() >= automatic_run_targets) {
        plan_.partial = true;
        break;
      }
      add_input(group, partition.files[place], places_in_group);
    }
  }

  void add_input(FileGroup& group, LiveFile& file, std::unordered_map<std::size_t, std::size_t>& places_in_group) {
    std::vector<std::size_t> deletes;
    for (const std::size_t place : files_.deletes_for(file)) {
      const auto [known, fresh] = places_in_group.try_emplace(place, group.deletes.size());
      if (fresh) group.deletes.push_back(files_.deletes()[place].entry);
      deletes.push_back(known->second);
    }
    ++inputs_;
    rows_ += static_cast<double>(file.entry.file.record_count);
    delete_links_ += deletes.size();
    bytes_ += static_cast<double>(file.entry.file.size_bytes);
    plan_.manifests_without_inputs.erase(files_.manifests()[file.manifest].path);
    group.inputs.push_back({std::move(file.entry), std::move(deletes)});
  }

  const Job& job_;
  const TableFiles& files_;
  CompactionPlan plan_;
  std::map<std::string, Partition> partitions_;
  std::map<std::string, std::int64_t> left_alone_;
  double table_rows_ = 0;
  std::size_t surveyed_ = 0;
  std::size_t inputs_ = 0;
  std::size_t delete_links_ = 0;
  double bytes_ = 0;
  double rows_ = 0;
};

}  // namespace

CompactionPlan plan_compaction(const Job& job, const TableFiles& files) {
  return Planner(job, files).plan();
}

}  // namespace nilas::maintenance
