#include "catalog/commit_line.h"

#include "base/error.h"
#include "iceberg/properties.h"

namespace nilas::catalog {
namespace {

constexpr std::chrono::seconds time_to_prepare{1};
constexpr std::int64_t clients_usual_pause_ms = 100;
constexpr int most_turns_kept = 3;
constexpr int most_lapses = 2;

template <typename Wanted, typename Items>
const Wanted* first_of(const Items& items) {
  const auto found = std::ranges::find_if(items, [](const auto& item) { return std::holds_alternative<Wanted>(item); });
  return found == items.end() ? nullptr : &std::get<Wanted>(*found);
}

/// Clients pause as long as the table says before they start again.
std::chrono::milliseconds time_to_return(Catalog& catalog, const Entry& table) {
  const MetadataPtr metadata = catalog.metadata.find(table.id);
  const std::int64_t pause_ms = metadata ? iceberg::integer_property(metadata->table().properties,
                                                                     "commit.retry.min-wait-ms", clients_usual_pause_ms)
                                         : clients_usual_pause_ms;
  return time_to_prepare + std::chrono::milliseconds(std::clamp<std::int64_t>(pause_ms, 0, second_ms));
}

}  // namespace

Loaded CommitLine::in_turn(Catalog& catalog, const TableChange& change, std::string_view program,
                           const std::function<Loaded()>& commit) {
  const auto* base = first_of<iceberg::AssertRefSnapshotId>(change.requirements);
  const auto* added = first_of<iceberg::AddSnapshot>(change.updates);
  if (base == nullptr || added == nullptr) return commit();
  const Writer writer{change.table.id + base->ref, added->snapshot->id,
                      std::string(program.substr(0, limits::name_bytes))};
  if (!enter(writer)) return commit();

  std::optional<Clock::duration> kept_for;
  const auto end_turn = [&](CommitLine* line) { line->leave(writer, kept_for); };
  const std::unique_ptr<CommitLine, decltype(end_turn)> turn(this, end_turn);
  try {
    return commit();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::commit_failed) kept_for = time_to_return(catalog, change.table);
    throw;
  }
}

int& CommitLine::count(LruCache<Count>& counts, const std::string& name) {
  if (!counts.find(name)) counts.put(name, std::make_shared<Count>());
  return counts.find(name)->times;
}

bool CommitLine::enter(const Writer& writer) {
  const Clock::time_point given_up = Clock::now() + std::chrono::seconds(limits::commit_wait_seconds);
  std::unique_lock lock(mutex_);
  if (refusals_.find(std::to_string(writer.snapshot_id))) count(lapses_, writer.program) = 0;
  Branch& branch = branches_[writer.branch];
  if (branch.reserved && branch.reserved->writer.snapshot_id == writer.snapshot_id) {
    branch.reserved.reset();
    return branch.committing = true;
  }

  const auto place = branch.waiting.emplace(branch.waiting.end());
  const auto is_next = [&] {
    end_if_lapsed(branch);
    return place == branch.waiting.begin() && !branch.committing && !branch.reserved;
  };
  bool entered = is_next();
  for (; !entered && Clock::now() < given_up; entered = is_next()) {
    const bool watches_the_time = place == branch.waiting.begin() && branch.reserved;
    place->wait_until(lock, watches_the_time ? std::min(branch.reserved->until, given_up) : given_up);
  }
  branch.waiting.erase(place);
  branch.committing |= entered;
  if (!entered && !branch.waiting.empty()) branch.waiting.front().notify_one();
  return entered;
}

void CommitLine::leave(const Writer& writer, std::optional<Clock::duration> time_to_return) {
  const std::scoped_lock lock(mutex_);
  Branch& branch = branches_.at(writer.branch);
  branch.committing = false;
  if (time_to_return && ++count(refusals_, std::to_string(writer.snapshot_id)) <= most_turns_kept &&
      count(lapses_, writer.program) < most_lapses) {
    branch.reserved = {writer, Clock::now() + *time_to_return};
  }
  if (!branch.waiting.empty()) branch.waiting.front().notify_one();
  for (auto& [name, each] : branches_) {
    if (each.waiting.empty()) end_if_lapsed(each);
  }
  std::erase_if(branches_, [](const auto& named) {
    return !named.second.committing && !named.second.reserved && named.second.waiting.empty();
  });
}

void CommitLine::end_if_lapsed(Branch& branch) {
  if (!branch.reserved || Clock::now() < branch.reserved->until) return;
  ++count(lapses_, branch.reserved->writer.program);
  branch.reserved.reset();
}

}  // namespace nilas::catalog
