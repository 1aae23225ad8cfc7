#include "maintenance/compaction/reconcile.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "iceberg/ancestry.h"

namespace nilas::maintenance {
namespace {

using iceberg::FileContent;

/// What has become of one group's inputs.
struct GroupNow {
  bool usable = true;
  /// The inputs that are still live, as they are now.
  std::vector<LiveFile> inputs;
  /// Places of the position deletes that have landed on them.
  std::set<std::size_t> late_deletes;
};

struct InputPlace {
  std::size_t group;
  std::size_t input;
};

class Reconciler {
 public:
  Reconciler(const Job& job, const Rewrite& rewrite, const TableFiles& now)
      : job_(job),
        rewrite_(rewrite),
        now_(now),
        start_(*rewrite.start.metadata->table().current_snapshot()),
        groups_(rewrite.plan.groups.size()),
        needed_(now.deletes().size()) {
    const bool same_table = iceberg::descends_from(now.metadata(), now.head().id, start_.id) &&
                            now.metadata().format_version == rewrite.start.metadata->table().format_version;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      groups_[g].usable = same_table && !rewrite.results[g].left_alone;
      const std::vector<RewriteInput>& inputs = rewrite.plan.groups[g].inputs;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        // A file that is in the table twice gives its rows twice, and one entry cannot be told from the other.
        const auto [known, fresh] = places_.try_emplace(inputs[i].entry.file.path, g, i);
        if (!fresh) groups_[g].usable = groups_[known->second.group].usable = false;
      }
    }
    for (const LiveFile& file : now.deletes()) identities_.push_back(identity_of(file.entry.file));
  }

  Reconciled run(const Worker& worker) && {
    for (std::size_t i = 0; i < now_.manifests().size(); ++i) {
      if (now_.deletes().empty() && rewrite_.plan.manifests_without_inputs.contains(now_.manifests()[i].path)) continue;
      now_.each_data_file(i, [&](LiveFile& file) { visit(file); });
    }
    for (std::size_t g = 0; g < groups_.size(); ++g) settle(g);
    const std::vector<std::vector<iceberg::ContentFile>> carried = worker.carry_over(job_, now_.table(), late_);
    for (std::size_t i = 0; i < carried.size(); ++i) {
      for (const iceberg::ContentFile& file : carried[i])
        result_.replacement.added.push_back({{.file = file}, late_[i].group->spec_id});
    }
    for (std::size_t place = 0; place < needed_.size(); ++place) {
      if (!needed_[place]) remove(now_.deletes()[place]);
    }
    return std::move(result_);
  }

 private:
  void keep_deletes_of(const LiveFile& file) {
    for (const std::size_t place : now_.deletes_for(file)) needed_[place] = true;
  }

  void remove(const LiveFile& file) {
    result_.replacement.removed.insert(identity_of(file.entry.file));
    result_.replacement.touched_manifests.insert(file.manifest);
  }

  void visit(LiveFile& file) {
    const auto place = places_.find(file.entry.file.path);
    if (place == places_.end()) {
      keep_deletes_of(file);
      return;
    }
    GroupNow& group = groups_[place->second.group];
    const FileGroup& planned = rewrite_.plan.groups[place->second.group];
    group.usable = group.usable && compare(file, planned, planned.inputs[place->second.input], group);
    group.inputs.push_back(std::move(file));
  }

  /// False when the input has changed in a way that cannot be carried over.
  bool compare(const LiveFile& file, const FileGroup& planned, const RewriteInput& input, GroupNow& group) const {
    if (file.spec_id != planned.spec_id || file.entry.sequence_number != input.entry.sequence_number ||
        file.entry.file.first_row_id != input.entry.file.first_row_id) {
      return false;
    }
    std::unordered_set<std::string> applied;
    for (const std::size_t place : input.deletes) applied.insert(identity_of(planned.deletes[place].file));
    bool superseded = false;
    for (const std::size_t place : now_.deletes_for(file)) {
      if (applied.erase(identities_[place]) > 0) continue;
      const iceberg::ManifestEntry& late = now_.deletes()[place].entry;
      if (late.file.content == FileContent::equality_deletes) {
        // It will apply to the outputs by itself only if it is newer than they are.
        if (late.sequence_number <= start_.sequence_number) return false;
      } else {
        if (why_not_rewritable(job_.table, late.file)) return false;
        group.late_deletes.insert(place);
        superseded = true;
      }
    }
    // A delete file that was applied may give way to a newer one, which holds its rows too. If it just went, they are
    // back.
    return applied.empty() || superseded;
  }

  void settle(std::size_t g) {
    const GroupNow& group = groups_[g];
    const FileGroup& planned = rewrite_.plan.groups[g];
    const RewrittenGroup& rewritten = rewrite_.results[g];
    std::unordered_set<std::string_view> distinct;
    for (const LiveFile& input : group.inputs) distinct.insert(input.entry.file.path);
    if (!group.usable || group.inputs.size() != planned.inputs.size() || distinct.size() != planned.inputs.size()) {
      for (const LiveFile& input : group.inputs) keep_deletes_of(input);
      if (!rewritten.left_alone) ++result_.discarded_groups;
      return;
    }
    check_row_count(planned, rewritten);
    for (const LiveFile& input : group.inputs) remove(input);
    for (const iceberg::ContentFile& output : rewritten.outputs) {
      const LiveFile added{{.sequence_number = start_.sequence_number, .file = output}, planned.spec_id};
      // No position delete can name a file that nobody has seen yet.
      for (const std::size_t place : now_.deletes_for(added)) {
        if (now_.deletes()[place].entry.file.content == FileContent::equality_deletes) needed_[place] = true;
      }
      result_.replacement.added.push_back(added);
    }
    if (group.late_deletes.empty()) return;
    LateDeletes& late = late_.emplace_back(&planned, &rewritten);
    for (const std::size_t place : group.late_deletes) late.deletes.push_back(now_.deletes()[place].entry.file);
  }

  /// The last guard against a fault in the worker.
  static void check_row_count(const FileGroup& planned, const RewrittenGroup& rewritten) {
    iceberg::Int128 lost = 0;
    for (const RewriteInput& input : planned.inputs) lost += input.entry.file.record_count;
    for (const iceberg::ContentFile& output : rewritten.outputs) lost -= output.record_count;
    if (lost == 0 || (lost > 0 && !planned.deletes.empty())) return;
    fail(ErrorKind::corrupt,
         "The rewrite of {} and the files beside it does not hold the rows that their manifests count",
         planned.inputs.front().entry.file.path);
  }

  const Job& job_;
  const Rewrite& rewrite_;
  const TableFiles& now_;
  const iceberg::Snapshot& start_;
  std::unordered_map<std::string_view, InputPlace> places_;
  std::vector<GroupNow> groups_;
  /// For each of the table's delete files.
  std::vector<std::string> identities_;
  std::vector<bool> needed_;
  std::vector<LateDeletes> late_;
  Reconciled result_;
};

}  // namespace

Reconciled reconcile(const Job& job, const Worker& worker, const Rewrite& rewrite, const TableFiles& now) {
  return Reconciler(job, rewrite, now).run(worker);
}

}  // namespace nilas::maintenance
