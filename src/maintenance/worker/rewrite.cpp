#include "maintenance/worker/rewrite.h"

#include "base/error.h"
#include "base/ids.h"
#include "catalog/objects.h"
#include "catalog/space.h"
#include "maintenance/worker/output_path.h"
#include "maintenance/worker/process.h"
#include "maintenance/worker/request.h"
#include "storage/scratch.h"

namespace nilas::maintenance {
namespace {

constexpr std::int64_t copy_bytes = 256 * limits::kib;
constexpr std::size_t fewest_files_unasked = 5;

}  // namespace

class PositionMap : public storage::Scratch {
 public:
  using Scratch::Scratch;
};

namespace {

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
    catalog::require_room_for_file(catalog_, grew.bytes - copied_);
    storage::File file = scratch_.open_to_change(name_);
    while (copied_ < grew.bytes) {
      buffer_.resize(std::min(copy_bytes, grew.bytes - copied_));
      if (file.read(copied_, buffer_) != buffer_.size()) fail_incomplete();
      writer_->append(buffer_);
      copied_ += std::ssize(buffer_);
    }
    // So that these bytes never reach the disk twice.
    file.discard_start(copied_);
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

struct Result {
  RewrittenGroup rewritten;
  std::vector<std::uint32_t> unfit_inputs;
};

/// `groups` are those of the request. The results have no position maps.
std::vector<Result> run(const WorkerSettings& settings, const Job& job, const catalog::Loaded& table,
                        const protocol::Request& request, std::span<const FileGroup* const> groups,
                        const std::function<void(protocol::Event&)>& other_event) {
  const std::string name = random_uuid();
  const storage::Scratch removal(settings.scratch_folder + '/' + name);
  invariant(storage::Folder(settings.scratch_folder).make_folder(name));
  const storage::Folder scratch(removal.path());

  OutputReceiver receiver(job.catalog, table, scratch);
  std::vector<Result> results;
  std::vector<iceberg::ContentFile> outputs;
  run_worker(settings.program, scratch, request, job.stop, [&](protocol::Event& event) {
    if (results.size() == groups.size()) fail(ErrorKind::internal, "The worker went on after its last group");
    if (const auto* grew = std::get_if<protocol::Grew>(&event)) {
      receiver.follow(*grew);
    } else if (auto* finished = std::get_if<protocol::Finished>(&event)) {
      outputs.push_back(receiver.store(std::move(finished->file), *groups[results.size()]));
    } else if (auto* ended = std::get_if<protocol::GroupEnded>(&event)) {
      receiver.discard();
      if (ended->left_alone) outputs.clear();
      results.push_back(
          {{.outputs = std::exchange(outputs, {}), .left_alone = ended->left_alone}, ended->unfit_inputs});
    } else {
      other_event(event);
    }
  });
  if (results.size() != groups.size()) fail(ErrorKind::internal, "The worker ended before its last group");
  return results;
}

protocol::Task task_of(Strategy strategy) {
  if (strategy == Strategy::binpack) return protocol::Task::binpack;
  return strategy == Strategy::z_order ? protocol::Task::z_order : protocol::Task::sort;
}

std::vector<Result> rewrite_once(const WorkerSettings& settings, const Job& job, const catalog::Loaded& table,
                                 std::span<const FileGroup* const> groups, const RewriteOptions& options) {
  if (groups.empty()) return {};
  protocol::Request request = make_request(task_of(options.strategy), settings, table);
  request.target_file_bytes = options.target_file_bytes;
  std::vector<std::shared_ptr<const PositionMap>> maps;
  std::int64_t total = 0;
  for (const FileGroup* group : groups) {
    maps.push_back(std::make_shared<PositionMap>(settings.scratch_folder + "/positions-" + random_uuid()));
    request.groups.push_back(group_to_rewrite(job.catalog, table, *group));
    request.groups.back().position_map = maps.back()->path();
    for (const RewriteInput& input : group->inputs)
      __builtin_add_overflow(total, input.entry.file.record_count, &total);
  }

  std::int64_t steps = 0;
  std::vector<Result> results = run(settings, job, table, request, groups, [&](const protocol::Event& event) {
    steps += std::get<protocol::Advanced>(event).rows;
    job.progress("Rewriting rows", steps / 2, total);
  });
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].rewritten.left_alone) results[i].rewritten.positions = std::move(maps[i]);
  }
  return results;
}

/// False, with the group as it was, when there are no such inputs or too little else.
bool leave_out(FileGroup& group, std::span<const std::uint32_t> unfit, bool requested) {
  if (unfit.empty()) return false;
  std::vector<RewriteInput> rest;
  for (std::size_t i = 0; i < group.inputs.size(); ++i) {
    if (!std::ranges::binary_search(unfit, i)) rest.push_back(group.inputs[i]);
  }
  const bool has_deletes = std::ranges::any_of(rest, [](const RewriteInput& input) { return !input.deletes.empty(); });
  if (rest.size() < (requested ? 2 : fewest_files_unasked) && !(requested && has_deletes)) return false;
  group.inputs = std::move(rest);
  return true;
}

}  // namespace

Worker::Worker(WorkerSettings settings) : settings_(std::move(settings)) {
  const storage::Folder scratch = storage::Folder::create(settings_.scratch_folder);
  for (const std::string& name : scratch.names()) scratch.remove(name);
}

std::vector<RewrittenGroup> Worker::rewrite(const Job& job, const catalog::Loaded& table, std::span<FileGroup> groups,
                                            const RewriteOptions& options) const {
  if (const auto reason = why_not_rewritable(table.metadata->table())) fail(ErrorKind::unsupported, "{}", *reason);
  std::vector<const FileGroup*> sent;
  for (const FileGroup& group : groups) sent.push_back(&group);
  std::vector<Result> first = rewrite_once(settings_, job, table, sent, options);

  std::vector<RewrittenGroup> results;
  sent.clear();
  for (std::size_t i = 0; i < groups.size(); ++i) {
    results.push_back(std::move(first[i].rewritten));
    if (leave_out(groups[i], first[i].unfit_inputs, job.requested)) sent.push_back(&groups[i]);
  }
  std::vector<Result> second = rewrite_once(settings_, job, table, sent, options);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    RewrittenGroup& result = results[sent[i] - groups.data()];
    second[i].rewritten.left_out = std::move(result.left_alone);
    result = std::move(second[i].rewritten);
  }
  return results;
}

std::vector<std::string> Worker::preview(const Job& job, const catalog::Loaded& table,
                                         std::span<const FileGroup> groups, std::size_t rows,
                                         const std::function<void(std::string_view)>& take) const {
  protocol::Request request = make_request(protocol::Task::preview, settings_, table);
  request.rows = static_cast<std::int64_t>(rows);
  std::vector<const FileGroup*> sent;
  for (const FileGroup& group : groups) {
    sent.push_back(&group);
    request.groups.push_back(group_to_rewrite(job.catalog, table, group));
  }
  const auto on_event = [&](const protocol::Event& event) {
    if (const auto* previewed = std::get_if<protocol::Previewed>(&event)) take(previewed->row);
  };
  std::vector<std::string> problems;
  for (const Result& result : run(settings_, job, table, request, sent, on_event)) {
    if (result.rewritten.left_alone) problems.push_back(*result.rewritten.left_alone);
  }
  return problems;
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
  std::vector<Result> results = run(settings_, job, table, request, sent, [](const protocol::Event&) {});
  auto result = results.begin();
  for (std::size_t i = 0; i < late.size(); ++i) {
    if (!has_work(late[i])) continue;
    RewrittenGroup& done = result++->rewritten;
    if (done.left_alone) fail(ErrorKind::unsupported, "{}", *done.left_alone);
    carried[i] = std::move(done.outputs);
  }
  return carried;
}

}  // namespace nilas::maintenance
