#pragma once

#include <condition_variable>
#include <list>

#include "catalog/table_change.h"

namespace nilas::catalog {

/// Writers that add snapshots to one branch take turns, first come first served, and one that is refused because the
/// branch has moved keeps the turn while it prepares its commit again. So each is refused once at most, however many
/// there are. It only orders commits: each is checked as ever, and readers never wait here. Thread-safe.
class CommitLine {
 public:
  /// Runs `commit` in its turn. `program` tells kinds of client apart, since some never try again.
  Loaded in_turn(Catalog& catalog, const TableChange& change, std::string_view program,
                 const std::function<Loaded()>& commit);

 private:
  using Clock = std::chrono::steady_clock;

  /// A commit and its repeats, which add the same snapshot.
  struct Writer {
    std::string branch;
    std::int64_t snapshot_id = 0;
    std::string program;
  };
  struct Reservation {
    Writer writer;
    Clock::time_point until;
  };
  struct Branch {
    bool committing = false;
    std::optional<Reservation> reserved;
    std::list<std::condition_variable> waiting;
  };
  struct Count {
    mutable int times = 0;
  };

  static int& count(LruCache<Count>& counts, const std::string& name);
  /// False when it has waited too long, and goes ahead out of turn.
  bool enter(const Writer& writer);
  void leave(const Writer& writer, std::optional<Clock::duration> time_to_return);
  void end_if_lapsed(Branch& branch);

  std::mutex mutex_;
  std::map<std::string, Branch> branches_;
  /// How often each recent snapshot was refused, and how many turns in a row each program has let lapse.
  LruCache<Count> refusals_{4096};
  LruCache<Count> lapses_{256};
};

}  // namespace nilas::catalog
