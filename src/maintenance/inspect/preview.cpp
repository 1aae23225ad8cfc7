#include "maintenance/inspect/preview.h"

#include <semaphore>

#include <fmt/format.h>

#include "base/error.h"
#include "maintenance/compaction/table_files.h"

namespace nilas::maintenance {
namespace {

constexpr std::ptrdiff_t previews_at_once = 2;
constexpr std::chrono::seconds patience_for_preview{5};
constexpr std::size_t most_previewed_files = 2000;

class Previewer {
 public:
  Previewer(const Job& job, const Worker& worker, const catalog::Loaded& table, std::size_t rows)
      : job_(job), worker_(worker), files_(job, table), wanted_(rows) {}

  Preview run() && {
    for (std::size_t manifest = 0; manifest < files_.manifests().size() && wants_more(); ++manifest) {
      files_.each_data_file(manifest, [&](const LiveFile& file) {
        if (wants_more()) add(file);
      });
    }
    read_gathered();
    if (result_.rows.size() < wanted_ && !wants_more())
      note(fmt::format("Only {} files were read.", most_previewed_files));
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool wants_more() const { return result_.rows.size() < wanted_ && seen_files_ < most_previewed_files; }

  void note(const std::string& sentence) {
    constexpr std::size_t most_notes = 5;
    if (result_.notes.size() < most_notes && !std::ranges::contains(result_.notes, sentence))
      result_.notes.push_back(sentence);
  }

  void add(const LiveFile& file) {
    ++seen_files_;
    FileGroup group{file.spec_id, file.entry.file.partition, {{file.entry}}};
    std::optional<std::string> obstacle = why_not_rewritable(job_.table, file.entry.file);
    for (const std::uint32_t place : files_.deletes_for(file)) {
      group.inputs.front().deletes.push_back(group.deletes.size());
      const iceberg::ContentFile& deletes = group.deletes.emplace_back(files_.deletes()[place].entry).file;
      if (const auto reason = why_not_rewritable(job_.table, deletes); reason && !obstacle)
        obstacle = "with a delete file " + *reason;
    }
    if (obstacle) return note(fmt::format("Files {} are left out.", *obstacle));
    gathered_.push_back(std::move(group));
    gathered_rows_ += std::clamp<std::int64_t>(file.entry.file.record_count, 0, INT32_MAX);
    // Each time that deletes have left too few rows, it takes more files.
    if (gathered_rows_ >> std::min(3 * reads_, 30U) >= wanted_) read_gathered();
  }

  void read_gathered() {
    if (gathered_.empty()) return;
    const auto take = [&](std::string_view row) { result_.rows.push_back(parse_json(row, "A row")); };
    for (const std::string& problem :
         worker_.preview(job_, files_.table(), gathered_, wanted_ - result_.rows.size(), take))
      note(problem);
    gathered_.clear();
    gathered_rows_ = 0;
    ++reads_;
  }

  const Job& job_;
  const Worker& worker_;
  TableFiles files_;
  std::size_t wanted_;
  std::vector<FileGroup> gathered_;
  std::size_t gathered_rows_ = 0;
  std::size_t seen_files_ = 0;
  unsigned reads_ = 0;
  Preview result_;
};

}  // namespace

Preview preview(catalog::Catalog& catalog, const Worker& worker, const catalog::Loaded& table, std::size_t rows) {
  if (table.metadata->table().current_snapshot() == nullptr) return {};
  if (const auto reason = why_not_rewritable(table.metadata->table())) return {.notes = {*reason}};
  using Places = std::counting_semaphore<previews_at_once>;
  static Places places(previews_at_once);
  if (!places.try_acquire_for(patience_for_preview))
    fail(ErrorKind::overloaded, "Other previews are running; try again shortly");
  const std::unique_ptr<Places, decltype([](Places* taken) { taken->release(); })> place(&places);
  const Job job{catalog, table.entry};
  return Previewer(job, worker, table, rows).run();
}

}  // namespace nilas::maintenance
