#include "maintenance/worker/rewrite.h"

#include <filesystem>

#include "base/error.h"
#include "base/ids.h"
#include "catalog/objects.h"
#include "maintenance/worker/output_path.h"
#include "maintenance/worker/process.h"
#include "maintenance/worker/request.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t copy_bytes = 256 * limits::kib;

/// A file or folder that is removed with this. One that cannot be goes at the next start.
class Scratch {
 public:
  explicit Scratch(std::string path) : path_(std::move(path)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Stores the worker's outputs, one at a time, as they grow.
class OutputReceiver {
 public:
  OutputReceiver(catalog::Catalog& catalog, const catalog::Loaded& table, const storage::Folder& scratch)
      : catalog_(catalog), table_(table), scratch_(scratch) {}

  void follow(const protocol::Grew& grew) {
    if (!writer_) {
      name_ = grew.name;
      writer_.emplace(catalog_.objects);
      copied_ = 0;
    }
    const std::optional<storage::File> file = scratch_.open_file(name_);
    while (copied_ < grew.bytes) {
      buffer_.resize(std::min(copy_bytes, grew.bytes - copied_));
      if (!file || file->read(copied_, buffer_) != buffer_.size()) fail_incomplete();
      writer_->append(buffer_);
      copied_ += std::ssize(buffer_);
    }
  }

  iceberg::ContentFile store(iceberg::ContentFile file, const FileGroup& group) {
    if (!writer_ || copied_ != file.size_bytes) fail_incomplete();
    scratch_.remove(name_);
    file.partition = group.partition;
    const std::string path = output_path(table_, group.spec_id, file);
    catalog::put_object(catalog_, {table_.entry, path}, std::move(*writer_).finish(), {});
    file.path = table_.entry.location() + '/' + path;
    discard();
    return file;
  }

  void discard() {
    writer_.reset();
    if (!name_.empty()) scratch_.remove(std::exchange(name_, {}));
  }

 private:
  [[noreturn]] void fail_incomplete() const {
    fail(ErrorKind::internal, "The worker's file {}/{} is incomplete", scratch_.path(), name_);
  }

  catalog::Catalog& catalog_;
  const catalog::Loaded& table_;
  const storage::Folder& scratch_;
  std::string name_;
  std::optional<storage::ContentWriter> writer_;
  std::int64_t copied_ = 0;
  std::string buffer_;
};

/// `groups` are those of the request. The results have no position maps.
std::vector<RewrittenGroup> run(const WorkerSettings& settings, const Job& job, const catalog::Loaded& table,
                                const protocol::Request& request, std::span<const FileGroup* const> groups,
                                const std::function<void(std::int64_t rows)>& advance) {
  const std::string name = random_uuid();
  const Scratch removal(settings.scratch_folder + '/' + name);
  invariant(storage::Folder(settings.scratch_folder).make_folder(name));
  const storage::Folder scratch(removal.path());

  OutputReceiver receiver(job.catalog, table, scratch);
  std::vector<RewrittenGroup> results;
  std::vector<iceberg::ContentFile> outputs;
  run_worker(settings.program, scratch, request, job.stop, [&](protocol::Event& event) {
    if (results.size() == groups.size()) fail(ErrorKind::internal, "The worker went on after its last group");
    if (const auto* advanced = std::get_if<protocol::Advanced>(&event)) {
      advance(advanced->rows);
    } else if (const auto* grew = std::get_if<protocol::Grew>(&event)) {
      receiver.follow(*grew);
    } else if (auto* finished = std::get_if<protocol::Finished>(&event)) {
      outputs.push_back(receiver.store(std::move(finished->file), *groups[results.size()]));
    } else if (auto* ended = std::get_if<protocol::GroupEnded>(&event)) {
      receiver.discard();
      if (ended->left_alone) outputs.clear();
      results.push_back({.outputs = std::exchange(outputs, {}), .left_alone = std::move(ended->left_alone)});
    }
  });
  if (results.size() != groups.size()) fail(ErrorKind::internal, "The worker ended before its last group");
  return results;
}

protocol::Task task_of(Strategy strategy) {
  if (strategy == Strategy::binpack) return protocol::Task::binpack;
  return strategy == Strategy::z_order ? protocol::Task::z_order : protocol::Task::sort;
}

}  // namespace

class PositionMap : public Scratch {
 public:
  using Scratch::Scratch;
};

Worker::Worker(WorkerSettings settings) : settings_(std::move(settings)) {
  const storage::Folder scratch = storage::Folder::create(settings_.scratch_folder);
  for (const std::string& name : scratch.names()) scratch.remove(name);
}

std::vector<RewrittenGroup> Worker::rewrite(const Job& job, const catalog::Loaded& table,
                                            std::span<const FileGroup> groups, const RewriteOptions& options) const {
  if (groups.empty()) return {};
  if (const auto reason = why_not_rewritable(table.metadata->table())) fail(ErrorKind::unsupported, "{}", *reason);
  protocol::Request request = make_request(task_of(options.strategy), settings_, table);
  request.target_file_bytes = options.target_file_bytes;
  std::vector<const FileGroup*> sent;
  std::vector<std::shared_ptr<const PositionMap>> maps;
  std::int64_t total = 0;
  for (const FileGroup& group : groups) {
    sent.push_back(&group);
    maps.push_back(std::make_shared<PositionMap>(settings_.scratch_folder + "/positions-" + random_uuid()));
    request.groups.push_back(group_to_rewrite(job.catalog, table, group));
    request.groups.back().position_map = maps.back()->path();
    for (const RewriteInput& input : group.inputs) __builtin_add_overflow(total, input.entry.file.record_count, &total);
  }

  std::int64_t steps = 0;
  std::vector<RewrittenGroup> results = run(settings_, job, table, request, sent, [&](std::int64_t rows) {
    steps += rows;
    job.progress("Rewriting rows", steps / 2, total);
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].left_alone) results[i].positions = std::move(maps[i]);
  }
  return results;
}

std::vector<std::vector<iceberg::ContentFile>> Worker::carry_over(const Job& job, const catalog::Loaded& table,
                                                                  std::span<const LateDeletes> late) const {
  const auto has_work = [](const LateDeletes& item) {
    return !item.deletes.empty() && !item.rewritten->outputs.empty();
  };
  std::vector<std::vector<iceberg::ContentFile>> carried(late.size());
  if (std::ranges::none_of(late, has_work)) return carried;

  protocol::Request request = make_request(protocol::Task::carry_over, settings_, table);
  std::vector<const FileGroup*> sent;
  for (const LateDeletes& item : late) {
    if (!has_work(item)) continue;
    sent.push_back(item.group);
    request.groups.push_back(group_to_carry_over(job.catalog, table, item));
    request.groups.back().position_map = item.rewritten->positions->path();
  }
  std::vector<RewrittenGroup> results = run(settings_, job, table, request, sent, [](std::int64_t) {});
  auto result = results.begin();
  for (std::size_t i = 0; i < late.size(); ++i) {
    if (!has_work(late[i])) continue;
    if (result->left_alone) fail(ErrorKind::unsupported, "{}", *result->left_alone);
    carried[i] = std::move(result++->outputs);
  }
  return carried;
}

}  // namespace nilas::maintenance
