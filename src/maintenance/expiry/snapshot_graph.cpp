#include "maintenance/expiry/snapshot_graph.h"

#include <set>

namespace nilas::maintenance {

SnapshotGraph::SnapshotGraph(const iceberg::TableMetadata& table, MarkReader& marks) : table_(table), marks_(marks) {
  for (std::size_t position = 0; const iceberg::SnapshotPtr& snapshot : table.snapshots) {
    positions_[snapshot->id] = position++;
  }
}

std::optional<std::size_t> SnapshotGraph::find(std::optional<std::int64_t> snapshot_id) const {
  const auto found = snapshot_id ? positions_.find(*snapshot_id) : positions_.end();
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

SnapshotGraph::Chain SnapshotGraph::chain_of(const iceberg::SnapshotRef& ref) const {
  // Parents that form a ring end at the limit too.
  const std::size_t longest = ref.kind == iceberg::RefKind::tag ? 1 : table_.snapshots.size();
  Chain chain;
  for (auto at = find(ref.snapshot_id); at && chain.size() < longest; at = find(table_.snapshots[*at]->parent_id)) {
    chain.push_back(*at);
  }
  return chain;
}

std::vector<SnapshotGraph::Writer> SnapshotGraph::writers_on(const Chain& chain) const {
  std::vector<Writer> writers;
  std::set<std::string_view> seen;
  for (std::size_t depth = 0; depth < chain.size(); ++depth) {
    for (const std::string& name : marks_.of(table_.snapshots[chain[depth]]).writers) {
      if (seen.insert(name).second) writers.push_back({name, depth});
    }
  }
  return writers;
}

std::vector<std::size_t> SnapshotGraph::staged() const {
  std::vector<bool> on_branch(table_.snapshots.size());
  std::set<std::string_view> published;
  for (const auto& [name, ref] : table_.refs) {
    if (ref.kind == iceberg::RefKind::tag) continue;
    for (const std::size_t position : chain_of(ref)) {
      on_branch[position] = true;
      if (const auto& id = marks_.of(table_.snapshots[position]).publishes) published.insert(*id);
    }
  }
  std::vector<std::size_t> staged;
  for (std::size_t position = 0; position < on_branch.size(); ++position) {
    const std::optional<std::string>& id = marks_.of(table_.snapshots[position]).staged_as;
    if (!on_branch[position] && id && !published.contains(*id)) staged.push_back(position);
  }
  return staged;
}

}  // namespace nilas::maintenance
