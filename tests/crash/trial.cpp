#include "trial.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "cli/command.h"

namespace nilas::crash {
namespace {

std::set<State> with_all(const std::set<State>& states, std::span<const Effect> effects) {
  std::set<State> after;
  for (State state : states) {
    for (const Effect& effect : effects) effect(state);
    after.insert(std::move(state));
  }
  return after;
}

std::set<State> with_any(std::set<State> states, std::span<const Effect> effects) {
  for (const Effect& effect : effects) states.merge(with_all(states, {&effect, 1}));
  return states;
}

/// After a failure the object store promises no more than "either", however often it is asked.
State settled_part(State state) {
  std::erase_if(state, [](const auto& fact) { return !fact.first.starts_with("table/"); });
  return state;
}

std::string difference(const State& seen, const State& expected) {
  State extra;
  State lacking;
  std::ranges::set_difference(seen, expected, std::inserter(extra, extra.end()));
  std::ranges::set_difference(expected, seen, std::inserter(lacking, lacking.end()));
  return fmt::format("\n  it has {} instead of {}", extra, lacking);
}

}  // namespace

bool Failure::strikes(Action action) const {
  if (fault == Fault::lost_sync) return action == Action::sync;
  return fault != Fault::no_space || action == Action::write || action == Action::sync;
}

std::vector<Moment> Trial::perform(const Operation& operation) {
  const std::set<State> meanwhile = with_any(allowed_, operation.effects);
  std::vector<Moment> moments;
  const auto on_step = [&](Action action) {
    if (action != Action::read) moments.push_back({machine_.disk.image(), meanwhile});
    return Fault::none;
  };
  run(operation, on_step, false);
  moments.push_back(now());
  return moments;
}

bool Trial::perform(const Operation& operation, const Failure& failure, int step) {
  bool struck = false;
  const auto on_step = [&](Action action) {
    if (!failure.strikes(action) || step-- > 0 || (struck && !failure.lasts)) return Fault::none;
    struck = true;
    return failure.fault;
  };
  run(operation, on_step, struck);
  ran_out_of_space_ = struck && failure.fault == Fault::no_space;
  return struck;
}

void Trial::run(const Operation& operation, const std::function<Fault(Action)>& on_step, const bool& may_fail) {
  const auto quiet = std::exchange(machine_.disk.on_step, on_step);
  std::optional<Error> error;
  try {
    operation.run(machine_);
  } catch (const Error& thrown) {
    error = thrown;
  }
  machine_.disk.on_step = quiet;
  if (!error) {
    allowed_ = with_all(allowed_, operation.effects);
  } else if (!may_fail) {
    refuse("'{}' failed on a sound disk: {}", operation.name, error->what());
  } else if (!operation.fails_cleanly || error->kind() == ErrorKind::state_unknown) {
    allowed_ = with_any(allowed_, operation.effects);
  }
}

State Trial::check() {
  // A change that did not fit stays in doubt until the next one takes its place in the log.
  if (std::exchange(ran_out_of_space_, false)) machine_.server().rows->write(access::note_access_change);
  State seen = machine_.observe();
  if (!allowed_.contains(seen)) {
    std::string differences;
    for (const State& expected : allowed_) differences += difference(seen, expected);
    refuse("The server's state is none of those allowed:{}", differences);
  }
  std::erase_if(allowed_, [&](const State& state) { return settled_part(state) != settled_part(seen); });
  return seen;
}

Moment Trial::now() const {
  return {machine_.disk.image(), allowed_};
}

int setting(const char* name, int otherwise) {
  return cli::environment(name).transform([](const std::string& text) { return std::stoi(text); }).value_or(otherwise);
}

}  // namespace nilas::crash
