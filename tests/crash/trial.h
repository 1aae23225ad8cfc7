#pragma once

#include "operations.h"

namespace nilas::crash {

/// A disk at some moment, with the states that what has been acknowledged so far allows.
struct Moment {
  Image image;
  std::set<State> allowed{State{}};
};

/// A way for the disk to fail, from some step of an operation on.
struct Failure {
  const char* name;
  Fault fault;
  /// Whether it lasts until the operation ends.
  bool lasts;

  [[nodiscard]] bool strikes(Action action) const;
};

inline constexpr std::array failures{
    Failure{"one EIO", Fault::io_error, false}, Failure{"lasting EIO", Fault::io_error, true},
    Failure{"ENOSPC", Fault::no_space, true}, Failure{"a failed sync that loses its pages", Fault::lost_sync, false}};

/// Holds a machine against the model. It throws when they disagree.
class Trial {
 public:
  explicit Trial(Moment from) : machine_(std::move(from.image)), allowed_(std::move(from.allowed)) {}

  /// Gives the moment before each step that changes the disk, and the one after the last.
  std::vector<Moment> perform(const Operation& operation);
  /// The disk fails at that one, from 0, of the steps that the failure can strike. False when there are not so many.
  bool perform(const Operation& operation, const Failure& failure, int step);

  /// Starts the server if need be. What it then shows must be allowed, and must stay so.
  State check();
  /// As `kill -9` would leave things.
  [[nodiscard]] Moment now() const;

 private:
  void run(const Operation& operation, const std::function<Fault(Action)>& on_step, const bool& may_fail);

  Machine machine_;
  std::set<State> allowed_;
  bool ran_out_of_space_ = false;
};

/// From a variable of the environment.
int setting(const char* name, int otherwise);

}  // namespace nilas::crash
