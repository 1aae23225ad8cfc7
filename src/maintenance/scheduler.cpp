#include "maintenance/scheduler.h"

#include <algorithm>

#include "base/error.h"
#include "base/ids.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/space.h"
#include "maintenance/agenda.h"
#include "maintenance/compaction/compact.h"
#include "maintenance/compaction/traffic.h"
#include "maintenance/expiry/expire.h"
#include "maintenance/live_table.h"
#include "maintenance/sweep/reclaim.h"
#include "maintenance/sweep/sweep.h"

namespace nilas::maintenance {
namespace {

constexpr std::chrono::seconds tick{1};
constexpr std::chrono::milliseconds other_server_look{50};
/// Two, so that one large or bad table does not hold up the rest. Runs that are asked for have as many again.
constexpr std::ptrdiff_t working_runs = 2;
/// With those that are queued, or that wait for a moment to commit.
constexpr std::size_t most_automatic_runs = 128;
constexpr std::int64_t due_jobs_per_look = 3 * limits::maintenance_runs;
/// On a full disk, whoever asked for a run must still learn how it ended.
constexpr std::int64_t unrecorded_run_kept_ms = minute_ms;

void or_warn(std::string_view what, const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    log::at(log::Level::warning, "Maintenance cannot {}. {}", what, error.what());
  }
}

void report(const Job& job, const Run& run) {
  log::Level level = run.outcome.changed && !run.dry_run ? log::Level::info : log::Level::debug;
  if (run.state == RunState::failed) level = log::Level::warning;
  log::at(level, "The {} of {} {}: {}", name_of(run.kind), job.table.name.spelled(), name_of(run.state),
          run.outcome.summary);
}

}  // namespace

Scheduler::Scheduler(catalog::Catalog& catalog, const Worker& worker, Traffic& traffic)
    : catalog_(catalog), worker_(worker), traffic_(traffic) {
  if (!catalog_.store.is_shared()) reschedule_interrupted(catalog_);
  thread_ = std::jthread([this](const std::stop_token& stop) { keep_going(stop); });
}

Scheduler::~Scheduler() {
  thread_ = {};
  for (Slot& slot : slots_) slot.thread.request_stop();
  for (Slot& slot : slots_) slot.thread = {};
  or_warn("hand over its runs", [&] { board_.leave(); });
}

Run Scheduler::request(const access::Origin& origin, const catalog::Entry& table, JobKind kind, bool dry_run) {
  if (kind != JobKind::compaction) catalog::make_room(catalog_);
  Run run{.id = random_uuid(),
          .table_id = table.id,
          .kind = kind,
          .requested_by = origin.caller->user_name,
          .dry_run = dry_run};
  bool is_new = true;
  update([&] {
    const auto same = std::ranges::find_if(slots_, [&](const Slot& slot) {
      return slot.run.state == RunState::queued && slot.run.table_id == table.id && slot.run.kind == kind &&
             slot.run.dry_run == dry_run;
    });
    is_new = same == slots_.end();
    if (!is_new) run = same->run;
    if (is_new && slots_.size() >= limits::maintenance_runs)
      fail(ErrorKind::overloaded, "{} maintenance runs are waiting already; try again later", limits::maintenance_runs);
  });
  catalog_.store.write([&](sql::Session& session) {
    catalog::reread(session, table);
    if (!dry_run) origin.record(session, table.id);
    if (is_new) board_.post(session, run);
  });
  if (is_new) update([&] { slots_.emplace_back(run); });
  return run;
}

std::optional<Run> Scheduler::find_run(std::string_view id, std::int64_t wait_ms) {
  const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(wait_ms);
  while (true) {
    std::optional<Run> run;
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, until, [&] {
      const auto slot = std::ranges::find_if(slots_, [&](const Slot& each) { return each.run.id == id; });
      run = slot != slots_.end() ? std::optional(slot->run) : std::nullopt;
      return !run || run->ended();
    });
    lock.unlock();
    if (run) return run;
    run = board_.find(id);
    if (!run) return find_past_run(catalog_, id);
    if (std::chrono::steady_clock::now() >= until) return run;
    std::this_thread::sleep_for(other_server_look);
  }
}

std::vector<Run> Scheduler::current_runs(std::optional<std::string_view> table_id) {
  std::vector<Run> runs = board_.of_other_servers();
  const std::scoped_lock lock(mutex_);
  for (const Slot& slot : slots_) runs.push_back(slot.run);
  std::erase_if(runs, [&](const Run& run) { return run.ended() || (table_id && run.table_id != table_id); });
  return runs;
}

void Scheduler::keep_going(const std::stop_token& stop) {
  auto next_look = std::chrono::steady_clock::now();
  while (!stop.stop_requested()) {
    if (std::chrono::steady_clock::now() >= next_look) {
      next_look = std::chrono::steady_clock::now() + tick;
      or_warn("keep its leases", [&] { keep_leases(); });
      or_warn("take note of changed tables", [&] { schedule_changed_tables(catalog_); });
    }
    or_warn("start a run", [&] {
      start_requested_runs();
      start_due_jobs();
    });
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, next_look, [&] { return std::exchange(has_news_, false); });
  }
}

void Scheduler::keep_leases() {
  std::vector<Run> own;
  std::unique_lock lock(mutex_);
  for (const Slot& slot : slots_) {
    if (!slot.run.ended()) own.push_back(slot.run);
  }
  lock.unlock();
  const std::vector<std::string> lost = board_.renew(own);
  const std::vector<Run> adopted = board_.take_over();
  lock.lock();
  for (Slot& slot : slots_) {
    if (!std::ranges::contains(lost, slot.run.id)) continue;
    if (slot.run.state == RunState::queued) slot.forget_at_ms = 0;
    slot.thread.request_stop();
  }
  for (const Run& run : adopted) slots_.emplace_back(run);
}

/// Only this thread takes slots away, so one stays where it is while the lock is let go.
void Scheduler::start_requested_runs() {
  std::unique_lock lock(mutex_);
  slots_.remove_if([](const Slot& slot) { return slot.forget_at_ms.value_or(INT64_MAX) <= now_ms(); });
  for (Slot& slot : slots_) {
    if (slot.run.state != RunState::queued) continue;
    if (!slot.run.dry_run) traffic_.hurry(slot.run.table_id);
    // A dry run changes nothing, so it need not wait for the table.
    if (!can_start(slot.run.dry_run ? "" : slot.run.table_id, true)) continue;
    bool is_ours = true;
    lock.unlock();
    if (catalog_.store.is_shared())
      catalog_.store.write([&](sql::Session& session) { is_ours = board_.claim(session, slot.run); });
    lock.lock();
    if (is_ours) start(slot);
  }
}

void Scheduler::start_due_jobs() {
  for (const DueJob& job : due_jobs(catalog_, due_jobs_per_look)) {
    std::unique_lock lock(mutex_);
    if (slots_.size() >= most_automatic_runs || !can_start(job.table_id, false)) continue;
    lock.unlock();
    if (job.kind != JobKind::compaction) catalog::make_room(catalog_);
    const Run run{.id = random_uuid(), .table_id = job.table_id, .kind = job.kind};
    bool is_ours = false;
    catalog_.store.write(
        [&](sql::Session& session) {
          is_ours = is_due(session, job) && board_.claim(session, run);
          if (is_ours) begin_job(session, job);
        },
        storage::Durability::lazy);
    lock.lock();
    if (is_ours) start(slots_.emplace_back(run));
  }
}

bool Scheduler::can_start(std::string_view table_id, bool requested) const {
  std::ptrdiff_t working = 0;
  for (const Slot& slot : slots_) {
    if (slot.run.state != RunState::running) continue;
    if (slot.run.table_id == table_id) return false;
    if (!slot.waiting && slot.run.requested_by.empty() != requested) ++working;
  }
  return working < working_runs;
}

void Scheduler::start(Slot& slot) {
  slot.thread = std::jthread([this, &slot](const std::stop_token& stop) { execute(stop, slot); });
  slot.run.state = RunState::running;
  slot.run.started_ms = now_ms();
}

void Scheduler::execute(const std::stop_token& stop, Slot& slot) {
  Run run;
  update([&] { run = slot.run; });
  Job job{.catalog = catalog_, .requested = !run.requested_by.empty(), .dry_run = run.dry_run, .stop = stop};
  job.progress = [&](std::string_view step, std::int64_t done, std::int64_t total) {
    const std::scoped_lock lock(mutex_);
    std::tie(slot.run.step, slot.run.done, slot.run.total) = std::tuple(step, done, total);
  };
  bool applies = true;
  try {
    job.table = catalog::find_entry_by_id(catalog_, run.table_id)
                    .value_or(catalog::Entry{.state = catalog::EntryState::dropped});
    job.settings = table_settings(catalog_, job.table);
    job.bucket = bucket_settings(catalog_, job.table.name.bucket);
    const bool live = job.table.state == catalog::EntryState::live;
    applies = job.requested || (live && is_enabled(run.kind, job.settings, job.bucket));
    if (job.requested && !live) catalog::fail_no_such_entry(catalog::EntryKind::table, job.table.name);
    if (applies)
      run.outcome =
          !has_table_metadata(job.table) ? Outcome{.summary = "The table has no metadata yet."} : perform(job, slot);
    run.state = RunState::succeeded;
  } catch (const std::exception& error) {
    run.state = RunState::failed;
    run.outcome = {.summary = printable(error.what())};
  }
  run.ended_ms = now_ms();
  std::int64_t forget_at_ms = 0;
  try {
    // Whoever asks about one that was stopped, or taken over, is to learn how it ends elsewhere.
    if ((run.state == RunState::failed && stop.stop_requested()) || !record(job, run, applies)) run.id.clear();
  } catch (const std::exception& error) {
    log::at(log::Level::warning, "The {} of {} was not recorded. {}", name_of(run.kind), job.table.name.spelled(),
            error.what());
    forget_at_ms = run.ended_ms + unrecorded_run_kept_ms;
  }
  update([&] {
    slot.run = std::move(run);
    slot.forget_at_ms = forget_at_ms;
  });
}

bool Scheduler::record(const Job& job, const Run& run, bool applied) {
  if (applied) report(job, run);
  bool is_ours = false;
  catalog_.store.write(
      [&](sql::Session& session) {
        is_ours = board_.remove(session, run);
        if (is_ours) applied ? finish_run(session, job, run) : skip_job(session, {run.table_id, run.kind});
      },
      storage::Durability::lazy);
  return is_ours;
}

Outcome Scheduler::perform(const Job& job, Slot& slot) {
  switch (slot.run.kind) {
    case JobKind::compaction: return compact(job, worker_, traffic_, [&] { update([&] { slot.waiting = true; }); });
    case JobKind::expiry: return expire_snapshots(job);
    case JobKind::sweep: return sweep(job);
    case JobKind::reclaim: return reclaim(job);
  }
  std::unreachable();
}

void Scheduler::update(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex_);
  change();
  has_news_ = true;
  changed_.notify_all();
}

}  // namespace nilas::maintenance
