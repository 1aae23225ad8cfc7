#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "maintenance/run_board.h"

namespace nilas::maintenance {

class Traffic;
class Worker;

/// Runs each table's jobs when they are due or asked for, from construction to destruction: one at a time on a table,
/// and a few at a time in all. Thread-safe.
class Scheduler {
 public:
  Scheduler(catalog::Catalog& catalog, const Worker& worker, Traffic& traffic);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  /// Stops the runs under way; they are taken up again at the next start, or by another server.
  ~Scheduler();

  /// Queues a run of a live table's job, switched on or not, and records that through `origin`. The same request
  /// while it is still queued gives the same run. Throws `overloaded` when too many are waiting.
  Run request(const access::Origin& origin, const catalog::Entry& table, JobKind kind, bool dry_run);
  /// A run, queued, under way or past, as it is when it ends or after `wait_ms`, whichever comes first.
  std::optional<Run> find_run(std::string_view id, std::int64_t wait_ms = 0);
  /// Those that are queued or under way, on one table or on all.
  std::vector<Run> current_runs(std::optional<std::string_view> table_id);

 private:
  struct Slot {
    Run run;
    /// It has done its work and waits for a moment to commit, so another may start.
    bool waiting = false;
    /// Set once its thread is done with it.
    std::optional<std::int64_t> forget_at_ms;
    std::jthread thread;
  };

  void keep_going(const std::stop_token& stop);
  void keep_leases();
  void start_requested_runs();
  void start_due_jobs();
  [[nodiscard]] bool can_start(std::string_view table_id, bool requested) const;
  void start(Slot& slot);
  void execute(const std::stop_token& stop, Slot& slot);
  /// False when the run is another server's by now.
  bool record(const Job& job, const Run& run, bool applied);
  Outcome perform(const Job& job, Slot& slot);
  /// Changes a slot under the lock, and wakes whoever waits for that.
  void update(const std::function<void()>& change);

  catalog::Catalog& catalog_;
  const Worker& worker_;
  Traffic& traffic_;
  RunBoard board_{catalog_};
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool has_news_ = false;
  std::list<Slot> slots_;
  std::jthread thread_;
};

}  // namespace nilas::maintenance
