#include "maintenance/compaction/traffic.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "catalog/entry_rows.h"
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

/// The commit is made, so a failure here must not fail its request.
std::optional<catalog::Loaded> look_again(catalog::Catalog& catalog, const catalog::Entry& table) {
  try {
    return catalog::load(catalog,
                         catalog.store.read([&](sql::Session& session) { return catalog::reread(session, table); }));
  } catch (const Error&) {
    return std::nullopt;
  }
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

Traffic::Traffic(catalog::Catalog& catalog) : catalog_(catalog) {
  if (!catalog.store.is_shared()) return;
  const auto watched_tables = [this] {
    const std::scoped_lock lock(mutex_);
    return std::ranges::to<std::vector>(std::views::keys(watched_));
  };
  relay_ = std::make_unique<Relay>(
      catalog.store, Relay::Host{[this](const Sign& sign) { return apply(sign) != nullptr; }, watched_tables});
}

void Traffic::note(const Sign& sign) {
  apply(sign);
  if (relay_ && relay_->is_watched_elsewhere(sign.table_id)) relay_->send(sign);
}

std::shared_ptr<Traffic::Activity> Traffic::apply(const Sign& sign) {
  if (!any_watched_) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto found = watched_.find(sign.table_id);
  if (found == watched_.end()) return nullptr;
  Activity& activity = *found->second;
  switch (sign.kind) {
    case Sign::Kind::load: activity.last_load_ms = now_ms(); break;
    case Sign::Kind::read:
      if (activity.inputs.contains(sign.path)) stamp(activity.input_reads, sign.client);
      break;
    case Sign::Kind::upload:
      // Clients leave manifests of failed attempts behind, and folder markers are never committed.
      if (!sign.path.starts_with("metadata/") && !sign.path.ends_with('/')) stamp(activity.uploads, sign.path);
      [[fallthrough]];
    case Sign::Kind::write: activity.last_write_ms = now_ms(); break;
    case Sign::Kind::settled: forget(activity.uploads, sign.path); break;
    case Sign::Kind::commit: return apply_commit(activity, sign) ? found->second : nullptr;
    case Sign::Kind::hurry: activity.go = true; changed_.notify_all();
  }
  return nullptr;
}

bool Traffic::apply_commit(Activity& activity, const Sign& sign) {
  activity.row_level_writers = activity.row_level_writers || sign.commit == CommitKind::row_level;
  // What this client read was for the statement that has just ended, unless it may be running another beside it.
  if (sign.commit == CommitKind::row_level || !activity.row_level_writers) forget(activity.input_reads, sign.client);
  if (!activity.ready_since_ms) return false;
  if (!activity.go && activity.statement_under_way() && !activity.out_of_patience()) return false;
  activity.go = true;
  changed_.notify_all();
  return sign.commit != CommitKind::blind_reading_reply;
}

void Traffic::note_load(const catalog::Entry& table) {
  note({Sign::Kind::load, table.id});
}

void Traffic::note_read(const catalog::Entry& table, std::string_view path, const access::Caller& caller,
                        std::string_view client) {
  if (may_be_watched() && caller.allows(access::Privilege::update, table.resource()))
    note({Sign::Kind::read, table.id, path, client});
}

void Traffic::note_upload(const catalog::Entry& table, std::string_view path) {
  note({Sign::Kind::upload, table.id, path});
}

void Traffic::note_delete(const catalog::Entry& table, std::string_view path) {
  note({Sign::Kind::settled, table.id, path});
}

void Traffic::note_published(const catalog::Draft& draft) {
  note({Sign::Kind::write, draft.entry.id});
  for (const std::string& path : draft.needed_paths) note({Sign::Kind::settled, draft.entry.id, path});
}

catalog::Loaded Traffic::after_commit(catalog::Loaded committed, std::span<const iceberg::TableUpdate> updates,
                                      std::string_view client) {
  const bool is_elsewhere = relay_ && relay_->is_watched_elsewhere(committed.entry.id);
  if (!any_watched_ && !is_elsewhere) return committed;
  const Sign sign{
      .kind = Sign::Kind::commit, .table_id = committed.entry.id, .client = client, .commit = classify_commit(updates)};
  if (sign.commit == CommitKind::other) return committed;
  std::optional<catalog::Loaded> result;
  if (const std::shared_ptr<Activity> activity = apply(sign)) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, longest_ride, [&] { return activity->over || activity->result; });
    result = activity->result;
  } else if (is_elsewhere && relay_->send_and_wait(sign, longest_ride) &&
             sign.commit != CommitKind::blind_reading_reply) {
    result = look_again(catalog_, committed.entry);
  }
  return result && result->entry.revision > committed.entry.revision ? std::move(*result) : std::move(committed);
}

void Traffic::hurry(std::string_view table_id) {
  note({Sign::Kind::hurry, table_id});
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
  if (traffic_.relay_) traffic_.relay_->announce(activity_->table_id, true);
}

Traffic::Watch::~Watch() {
  const std::scoped_lock lock(traffic_.mutex_);
  activity_->over = true;
  traffic_.watched_.erase(activity_->table_id);
  traffic_.any_watched_ = !traffic_.watched_.empty();
  if (traffic_.relay_) traffic_.relay_->announce(activity_->table_id, false);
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
