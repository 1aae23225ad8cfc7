#pragma once

#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

namespace nilas {

/// Runs jobs one batch at a time, so that those which wait together can share one slow step, such as a sync.
/// The first waiting thread runs the batch; there is no thread of its own.
template <typename Job>
class Batcher {
 public:
  /// Returns when some thread's `run(std::span<Job* const>)` has handled `job`. `run` must not throw.
  template <typename Run>
  void submit(Job& job, const Run& run) {
    Waiter self{.job = &job};
    std::unique_lock lock(mutex_);
    waiting_.push_back(&self);
    self.wake.wait(lock, [&] { return self.done || waiting_.front() == &self; });
    if (self.done) return;

    std::vector<Job*> batch;
    batch.reserve(waiting_.size());
    for (const Waiter* waiter : waiting_) batch.push_back(waiter->job);
    lock.unlock();
    run(std::span<Job* const>(batch));
    lock.lock();

    if (waiting_.size() > batch.size()) waiting_[batch.size()]->wake.notify_one();
    for (Waiter* waiter : std::span(waiting_).first(batch.size())) {
      waiter->done = true;
      waiter->wake.notify_one();
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(batch));
  }

 private:
  struct Waiter {
    Job* job;
    bool done = false;
    std::condition_variable wake;
  };

  std::mutex mutex_;
  std::vector<Waiter*> waiting_;
};

}  // namespace nilas
