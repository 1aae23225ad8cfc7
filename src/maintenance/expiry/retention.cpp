#include "maintenance/expiry/retention.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "base/text.h"
#include "base/wording.h"
#include "iceberg/properties.h"
#include "maintenance/expiry/snapshot_graph.h"

namespace nilas::maintenance {
namespace {

using Chain = SnapshotGraph::Chain;

constexpr std::int64_t long_ago_ms = std::numeric_limits<std::int64_t>::min();
constexpr std::size_t most_notes = 20;

void add_note(ExpiryPlan& plan, std::string note) {
  if (plan.notes.size() < most_notes) plan.notes.push_back(std::move(note));
}

/// Works out for each snapshot the time at which the last reason to keep it ends.
class RetentionPlanner {
 public:
  RetentionPlanner(const iceberg::TableMetadata& table, const Retention& retention, std::int64_t now_ms,
                   MarkReader& marks)
      : table_(table),
        retention_(retention),
        now_ms_(now_ms),
        graph_(table, marks),
        snapshots_(table.snapshots.size()) {}

  ExpiryPlan plan() && {
    read_times();
    for (const auto& [name, ref] : table_.refs) keep_for_ref(name, ref);
    for (Standing& snapshot : snapshots_) {
      if (!snapshot.on_branch) snapshot.keep_until(aged_at(snapshot, retention_.max_snapshot_age_ms));
    }
    for (const std::size_t position : graph_.staged()) keep_staged(position);
    for (const Chain& chain : branches_) keep_for_writers(chain);
    for (std::size_t position = 0; position < snapshots_.size(); ++position) {
      if (is_due(snapshots_[position].due_ms)) plan_.snapshot_ids.push_back(table_.snapshots[position]->id);
    }
    return std::move(plan_);
  }

 private:
  struct Standing {
    std::int64_t made_ms = 0;
    /// When it last stopped being a branch's head.
    std::int64_t superseded_ms = long_ago_ms;
    std::int64_t due_ms = long_ago_ms;
    bool on_branch = false;

    void keep_until(std::int64_t time_ms) { due_ms = std::max(due_ms, time_ms); }
  };

  void read_times() {
    for (std::size_t position = 0; position < snapshots_.size(); ++position) {
      const iceberg::Snapshot& snapshot = *table_.snapshots[position];
      // No snapshot is older than its parent: a client whose clock is behind must not cost the table its history.
      const std::optional<std::size_t> parent = graph_.find(snapshot.parent_id);
      const bool parent_counts = parent && snapshots_[*parent].made_ms <= now_ms_;
      snapshots_[position].made_ms = std::max(snapshot.timestamp_ms, parent_counts ? snapshots_[*parent].made_ms : 0);
    }
    for (std::size_t i = 1; i < table_.snapshot_log.size(); ++i) {
      if (const auto position = graph_.find(table_.snapshot_log[i - 1].snapshot_id)) {
        snapshots_[*position].superseded_ms = table_.snapshot_log[i].timestamp_ms;
      }
    }
  }

  [[nodiscard]] std::int64_t aged_at(const Standing& snapshot, std::int64_t max_age_ms) const {
    return std::max(time_after(snapshot.made_ms, max_age_ms),
                    time_after(snapshot.superseded_ms, std::min(max_age_ms, retention_.superseded_ms)));
  }

  bool is_due(std::int64_t due_ms) {
    plan_.first_due_ms = std::min(plan_.first_due_ms, due_ms);
    if (due_ms > now_ms_) plan_.next_due_ms = std::min(plan_.next_due_ms, due_ms);
    return due_ms <= now_ms_;
  }

  void keep_for_ref(const std::string& name, const iceberg::SnapshotRef& ref) {
    Chain chain = graph_.chain_of(ref);
    if (chain.empty()) return;
    const std::int64_t ref_due_ms =
        name == iceberg::main_branch
            ? forever_ms
            : time_after(snapshots_[chain.front()].made_ms, ref.max_ref_age_ms.value_or(retention_.max_ref_age_ms));
    if (is_due(ref_due_ms)) {
      plan_.refs.push_back(name);
      return;
    }
    snapshots_[chain.front()].keep_until(ref_due_ms);
    if (ref.kind == iceberg::RefKind::tag) return;

    const std::int64_t least = ref.min_snapshots_to_keep ? *ref.min_snapshots_to_keep : retention_.min_snapshots;
    const std::int64_t max_age_ms = ref.max_snapshot_age_ms.value_or(retention_.max_snapshot_age_ms);
    for (std::size_t depth = 0; depth < chain.size(); ++depth) {
      Standing& snapshot = snapshots_[chain[depth]];
      snapshot.on_branch = true;
      if (depth > 0 && name != iceberg::main_branch) {
        const std::int64_t child_ms = snapshots_[chain[depth - 1]].made_ms;
        if (child_ms <= now_ms_) snapshot.superseded_ms = std::max(snapshot.superseded_ms, child_ms);
      }
      snapshot.keep_until(std::cmp_less(depth, least) ? ref_due_ms : aged_at(snapshot, max_age_ms));
    }
    if (name == iceberg::main_branch) main_ = chain;
    branches_.push_back(std::move(chain));
  }

  /// Keeps a chain unbroken from its head down to `depth`, and returns how many snapshots would otherwise go now.
  std::int64_t keep_chain(const Chain& chain, std::size_t depth, std::int64_t until_ms) {
    std::int64_t saved = 0;
    for (const std::size_t position : chain | std::views::take(depth + 1)) {
      if (snapshots_[position].due_ms <= now_ms_) ++saved;
      snapshots_[position].keep_until(until_ms);
    }
    return saved;
  }

  void keep_staged(std::size_t position) {
    Standing& snapshot = snapshots_[position];
    const iceberg::Snapshot& staged = *table_.snapshots[position];
    const std::int64_t until_ms = std::max(snapshot.due_ms, time_after(snapshot.made_ms, retention_.staged_ms));
    if (until_ms <= now_ms_) {
      add_note(plan_, fmt::format("The staged snapshot {} was not published in time, and expires.", staged.id));
      return;
    }
    if (snapshot.due_ms <= now_ms_) {
      add_note(plan_,
               fmt::format("The staged snapshot {} is kept for publishing until {}.", staged.id, iso_time(until_ms)));
    }
    snapshot.keep_until(until_ms);
    // To publish an overwrite, Java walks from the head back to the snapshot that it was staged on.
    if (const auto base = std::ranges::find(main_, graph_.find(staged.parent_id)); base != main_.end()) {
      keep_chain(main_, base - main_.begin(), std::min(until_ms, time_after(snapshot.made_ms, retention_.staged_ms)));
    }
  }

  void keep_for_writers(const Chain& chain) {
    for (const SnapshotGraph::Writer& writer : graph_.writers_on(chain)) {
      const std::int64_t last_ms = snapshots_[chain[writer.depth]].made_ms;
      const std::int64_t until_ms = time_after(last_ms, retention_.writer_silence_ms);
      const auto goes_now = [&](std::size_t position) { return snapshots_[position].due_ms <= now_ms_; };
      if (until_ms > now_ms_) {
        if (const std::int64_t saved = keep_chain(chain, writer.depth, until_ms)) {
          add_note(plan_, fmt::format("Kept {} so that {} can find its last commit, of {}.",
                                      counted(saved, "older snapshot"), writer.name, iso_time(last_ms)));
        }
      } else if (std::ranges::any_of(chain | std::views::take(writer.depth + 1), goes_now)) {
        add_note(plan_, fmt::format("{} has been silent since {}, so its last commit is no longer kept for it. If it "
                                    "restarts it may write rows twice. The table property {} sets the limit.",
                                    writer.name, iso_time(last_ms), writer_silence_property));
      }
    }
  }

  const iceberg::TableMetadata& table_;
  const Retention& retention_;
  std::int64_t now_ms_;
  SnapshotGraph graph_;
  std::vector<Standing> snapshots_;
  std::vector<Chain> branches_;
  Chain main_;
  ExpiryPlan plan_;
};

}  // namespace

Retention retention_of(const StringMap& properties, const TableSettings& settings) {
  const auto property = [&](std::string_view key, std::int64_t lowest, std::int64_t fallback) {
    const std::int64_t value = iceberg::integer_property(properties, key, fallback);
    return value >= lowest ? value : fallback;
  };
  return {.min_snapshots = property("history.expire.min-snapshots-to-keep", 1, settings.min_snapshots),
          .max_snapshot_age_ms = property("history.expire.max-snapshot-age-ms", 0, settings.max_snapshot_age_ms),
          .max_ref_age_ms = property("history.expire.max-ref-age-ms", 1, forever_ms),
          .writer_silence_ms = property(writer_silence_property, 0, Retention{}.writer_silence_ms)};
}

ExpiryPlan plan_expiry(const iceberg::TableMetadata& table, const Retention& retention, std::int64_t now_ms,
                       MarkReader& marks) {
  return RetentionPlanner(table, retention, now_ms, marks).plan();
}

ExpiryPlan plan_to_drop_history(const iceberg::TableMetadata& table, MarkReader& marks) {
  const SnapshotGraph graph(table, marks);
  std::vector<bool> kept(table.snapshots.size());
  for (const auto& [name, ref] : table.refs) {
    if (const auto position = graph.find(ref.snapshot_id)) kept[*position] = true;
  }
  ExpiryPlan plan;
  for (std::size_t position = 0; position < kept.size(); ++position) {
    if (!kept[position]) plan.snapshot_ids.push_back(table.snapshots[position]->id);
  }
  for (const std::size_t position : graph.staged()) {
    if (kept[position]) continue;
    add_note(plan, fmt::format("The staged snapshot {} goes unpublished.", table.snapshots[position]->id));
  }
  for (const auto& [name, ref] : table.refs) {
    const Chain chain = graph.chain_of(ref);
    const auto gap = std::ranges::find_if(chain, [&](std::size_t position) { return !kept[position]; });
    for (const SnapshotGraph::Writer& writer : graph.writers_on(chain)) {
      if (std::cmp_less(writer.depth, gap - chain.begin())) continue;
      add_note(plan,
               fmt::format("The last commit of {} to {} goes too. If it restarts before it has committed again, it "
                           "may write rows twice.",
                           writer.name, printable(name)));
    }
  }
  return plan;
}

}  // namespace nilas::maintenance
