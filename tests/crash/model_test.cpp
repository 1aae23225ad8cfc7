// Random operations, faults, kills and power cuts, for CRASH_SECONDS. CRASH_SEED=N replays one history.

#include <ranges>

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "base/log.h"
#include "trial.h"

namespace nilas::crash {
namespace {

constexpr int operations_per_history = 80;

class History {
 public:
  explicit History(int seed) : random_(seed) {}

  void run() {
    std::optional<Trial> trial(Moment{});
    State state = trial->check();
    for (int i = 0; i < operations_per_history; ++i) {
      const Operation operation = choose(state);
      story.push_back(operation.name);
      if (below(4) == 0) {
        const Failure& failure = any_of(failures);
        story.back() += fmt::format(" with {}", failure.name);
        trial->perform(operation, failure, below(failure.fault == Fault::lost_sync ? 4 : 1 << below(8)));
        if (below(3) == 0) reboot(trial, trial->now());
      } else if (const std::vector<Moment> moments = trial->perform(operation); below(4) == 0) {
        reboot(trial, any_of(moments));
      }
      state = trial->check();
    }
  }

  std::vector<std::string> story;

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  template <typename Items>
  const Items::value_type& any_of(const Items& items) {
    return items[below(items.size())];
  }

  /// The start that follows may be cut short too.
  void reboot(std::optional<Trial>& trial, Moment moment) {
    for (bool again = true; again; again = below(3) == 0) {
      const bool cuts = below(3) > 0;
      story.emplace_back(cuts ? "power cut" : "kill");
      trial.emplace(Moment{cuts ? moment.image.cut(random_) : moment.image, moment.allowed});
      moment = any_of(trial->perform(start()));
    }
  }

  /// What follows `prefix` in the keys that have it.
  static Paths under(const State& state, const std::string& prefix) {
    Paths rests;
    for (const std::string& key : std::views::keys(state)) {
      if (key.starts_with(prefix)) rests.push_back(key.substr(prefix.size()));
    }
    return rests;
  }

  static Paths tables_that_are(const State& state, const std::string& wanted) {
    Paths tables;
    for (const std::string& rest : under(state, "table/")) {
      if (rest.ends_with("/state") && state.at("table/" + rest) == wanted)
        tables.push_back(rest.substr(0, rest.find('/')));
    }
    return tables;
  }

  Operation choose(const State& state) {
    const std::string fresh = fmt::format("{:03}", ++counter_);
    const std::size_t size = below(2) == 0 ? small_file - counter_ : large_file + counter_;
    const std::string bare = any_of(std::array{"a/b", "a/c", "d/e/f"});
    std::vector<Operation> choices{
        restart(),         retire_journal_half(),         settle_journal(),
        remove_bare(bare), publish_bare(bare, size, 'b'), remove_many_bare({"a/b", "d/e/f"})};
    const Paths live = tables_that_are(state, "live");
    if (live.size() < 3) choices.push_back(create("t" + fresh));
    if (below(10) == 0) choices.push_back(back_up());
    if (live.size() > 1) choices.push_back(mark(live, fresh));
    for (const std::string& table : tables_that_are(state, "dropped"))
      choices.append_range(std::array{restore(table), free_table(table)});
    if (!live.empty()) choices.append_range(choices_for(state, any_of(live), fresh, size));
    return any_of(choices);
  }

  [[nodiscard]] std::vector<Operation> choices_for(const State& state, const std::string& table,
                                                   const std::string& fresh, std::size_t size) const {
    const std::string prefix = "table/" + table + '/';
    Paths loose = under(state, prefix + "loose/");
    for (std::string& path : loose) path.insert(0, "loose/");
    std::vector<Operation> choices(4, append(table, counter_));
    choices.append_range(std::array{rename(table, '_' + fresh), drop(table), sweep(table, loose)});
    if (loose.size() < 3)
      choices.append_range(std::array{put(table, "loose/" + fresh, size), begin_upload(table, "loose/" + fresh)});
    for (const std::string& path : under(state, prefix + "parts/")) {
      choices.append_range(std::array{put_part(table, path, size), abort_upload(table, path)});
      if (state.at(fmt::format("{}parts/{}", prefix, path)) != summary_of(""))
        choices.push_back(complete_upload(table, path));
    }
    if (std::stoi(state.at(prefix + "files")) > 1) choices.push_back(compact(table));
    if (std::stoi(state.at(prefix + "snapshots")) > 1) choices.push_back(expire(table));
    return choices;
  }

  std::mt19937 random_;
  int counter_ = 0;
};

TEST(Model, AgreesWithTheServerThroughRandomHistories) {
  log::configure(log::Level::off, log::Format::logfmt);
  const int only = setting("CRASH_SEED", 0);
  const std::int64_t until_ms = now_ms() + (setting("CRASH_SECONDS", 60) * second_ms);
  int seed = only != 0 ? only - 1 : 0;
  do {
    History history(++seed);
    ASSERT_NO_THROW(history.run()) << fmt::format("CRASH_SEED={}: {}", seed, fmt::join(history.story, "; "));
  } while (only == 0 && now_ms() < until_ms);
  fmt::println("Histories of {} operations agreed, up to seed {}", operations_per_history, seed);
}

}  // namespace
}  // namespace nilas::crash
