#include "maintenance/compaction/traffic.h"

#include <algorithm>

#include "maintenance/compaction/writers.h"

namespace nilas::maintenance {
namespace {

/// Spark keeps a table for 30 s after it last used it, and begins its next statement on that without a load.
constexpr std::int64_t write_lull_ms = 35 * second_ms;
/// How long after each sign a statement is taken to be under way still.
constexpr std::int64_t load_lull_ms = second_ms;
constexpr std::int64_t read_lull_ms = 30 * second_ms;
constexpr std::int64_t upload_lull_ms = 2 * minute_ms;
/// How long such signs can hold back a compaction that is ready.
constexpr std::int64_t patience_ms = 30 * second_ms;
constexpr std::int64_t row_level_patience_ms = 10 * minute_ms;
/// How long a writer's reply can be held.
constexpr std::chrono::seconds longest_ride{10};
constexpr std::chrono::milliseconds look_interval{250};
constexpr std::size_t most_remembered = 100'000;

using Times = std::map<std::string, std::int64_t, std::less<>>;

void stamp(Times& times, std::string_view name) {
  if (times.size() >= most_remembered) times.erase(times.begin());
  times.insert_or_assign(std::string(name), now_ms());
}

void forget(Times& times, std::string_view name) {
  if (const auto found = times.find(name); found != times.end()) times.erase(found);
}

bool any_within(const Times& times, std::int64_t lull_ms) {
  return std::ranges::any_of(times, [since = now_ms() - lull_ms](const auto& time) { return time.second > since; });
}

}  // namespace

struct Traffic::Activity {
  std::string table_id;
  std::set<std::string, std::less<>> inputs;
  bool row_level_writers = false;
  std::int64_t watched_since_ms = 0;
  std::int64_t last_write_ms = 0;
  std::int64_t last_load_ms = 0;
  /// By client.
  Times input_reads;
  /// By path, until they are committed or deleted.
  Times uploads;

  std::optional<std::int64_t> ready_since_ms;
  bool go = false;
  bool over = false;
  std::optional<catalog::Loaded> result;

  [[nodiscard]] bool out_of_patience() const {
    return ready_since_ms && now_ms() - *ready_since_ms >= (row_level_writers ? row_level_patience_ms : patience_ms);
  }
  [[nodiscard]] bool statement_under_way() const {
    return any_within(input_reads, read_lull_ms) || (row_level_writers && any_within(uploads, upload_lull_ms));
  }
  [[nodiscard]] bool is_quiet() const {
    const std::int64_t now = now_ms();
    if (now - last_write_ms < write_lull_ms) return false;
    // What was read before the watch began is unknown.
    const bool seen_enough = !row_level_writers || now - watched_since_ms >= read_lull_ms;
    return out_of_patience() || (seen_enough && !statement_under_way() && now - last_load_ms >= load_lull_ms);
  }
};

void Traffic::with_activity(std::string_view table_id, const std::function<void(Activity&)>& change) {
  if (!any_watched_) return;
  const std::scoped_lock lock(mutex_);
  if (const auto found = watched_.find(table_id); found != watched_.end()) change(*found->second);
}

void Traffic::note_load(const catalog::Entry& table) {
  with_activity(table.id, [](Activity& activity) { activity.last_load_ms = now_ms(); });
}

void Traffic::note_read(const catalog::Entry& table, std::string_view path, const access::Caller& caller,
                        std::string_view client) {
  with_activity(table.id, [&](Activity& activity) {
    if (activity.inputs.contains(path) && caller.allows(access::Privilege::update, table.resource()))
      stamp(activity.input_reads, client);
  });
}

void Traffic::note_upload(const catalog::Entry& table, std::string_view path) {
  with_activity(table.id, [&](Activity& activity) {
    activity.last_write_ms = now_ms();
    // Clients leave manifests of failed attempts behind, and folder markers are never committed.
    if (!path.starts_with("metadata/") && !path.ends_with('/')) stamp(activity.uploads, path);
  });
}

void Traffic::note_delete(const catalog::Entry& table, std::string_view path) {
  with_activity(table.id, [&](Activity& activity) { forget(activity.uploads, path); });
}

void Traffic::note_published(const catalog::Draft& draft) {
  with_activity(draft.entry.id, [&](Activity& activity) {
    activity.last_write_ms = now_ms();
    for (const std::string& path : draft.needed_paths) forget(activity.uploads, path);
  });
}

catalog::Loaded Traffic::after_commit(catalog::Loaded committed, std::span<const iceberg::TableUpdate> updates,
                                      std::string_view client) {
  if (!any_watched_) return committed;
  const CommitKind kind = classify_commit(updates);
  std::unique_lock lock(mutex_);
  const auto found = watched_.find(committed.entry.id);
  if (found == watched_.end() || kind == CommitKind::other) return committed;
  const std::shared_ptr<Activity> activity = found->second;
  activity->row_level_writers = activity->row_level_writers || kind == CommitKind::row_level;
  // What this client read was for the statement that has just ended, unless it may be running another beside it.
  if (kind == CommitKind::row_level || !activity->row_level_writers) forget(activity->input_reads, client);
  if (!activity->ready_since_ms) return committed;
  if (!activity->go && activity->statement_under_way() && !activity->out_of_patience()) return committed;

  activity->go = true;
  changed_.notify_all();
  if (kind == CommitKind::blind_reading_reply) return committed;
  changed_.wait_for(lock, longest_ride, [&] { return activity->over || activity->result; });
  const bool is_newer = activity->result && activity->result->entry.revision > committed.entry.revision;
  return is_newer ? *activity->result : committed;
}

void Traffic::hurry(std::string_view table_id) {
  with_activity(table_id, [&](Activity& activity) {
    activity.go = true;
    changed_.notify_all();
  });
}

Traffic::Watch::Watch(Traffic& traffic, const catalog::Loaded& table, std::set<std::string, std::less<>> inputs)
    : traffic_(traffic),
      activity_(std::make_shared<Activity>(Activity{.table_id = table.entry.id,
                                                    .inputs = std::move(inputs),
                                                    .row_level_writers = has_row_level_writers(table.metadata->table()),
                                                    .watched_since_ms = now_ms(),
                                                    .last_write_ms = table.entry.updated_ms})) {
  const std::scoped_lock lock(traffic_.mutex_);
  traffic_.watched_[activity_->table_id] = activity_;
  traffic_.any_watched_ = true;
}

Traffic::Watch::~Watch() {
  const std::scoped_lock lock(traffic_.mutex_);
  activity_->over = true;
  traffic_.watched_.erase(activity_->table_id);
  traffic_.any_watched_ = !traffic_.watched_.empty();
  traffic_.changed_.notify_all();
}

void Traffic::Watch::wait(const std::stop_token& stop) {
  std::unique_lock lock(traffic_.mutex_);
  activity_->ready_since_ms = now_ms();
  const auto is_time = [&] { return activity_->go || activity_->is_quiet(); };
  while (!traffic_.changed_.wait_for(lock, stop, look_interval, is_time) && !stop.stop_requested()) {
  }
  activity_->go = true;
}

void Traffic::Watch::committed(catalog::Loaded table) {
  const std::scoped_lock lock(traffic_.mutex_);
  activity_->result = std::move(table);
  traffic_.changed_.notify_all();
}

}  // namespace nilas::maintenance
