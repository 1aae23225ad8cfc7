#pragma once

#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include <semaphore.h>

namespace nilas {

/// Runs jobs one batch at a time, so that those which wait together can share one slow step, such as a sync.
/// The first waiting thread runs the batch; there is no thread of its own.
template <typename Job>
class Batcher {
 public:
  /// Returns when some thread's `run(std::span<Job* const>)` has handled `job`. `run` must not throw.
  template <typename Run>
  void submit(Job& job, const Run& run) {
    Waiter self(job);
    std::unique_lock lock(mutex_);
    waiting_.push_back(&self);
    if (std::exchange(running_, true)) {
      lock.unlock();
      self.sleep();
      if (self.done) return;
      lock.lock();
    }
    const std::vector<Waiter*> waiters = std::exchange(waiting_, {});
    lock.unlock();

    std::vector<Job*> batch;
    batch.reserve(waiters.size());
    for (const Waiter* waiter : waiters) batch.push_back(waiter->job);
    run(std::span<Job* const>(batch));

    lock.lock();
    Waiter* next = waiting_.empty() ? nullptr : waiting_.front();
    running_ = next != nullptr;
    lock.unlock();
    if (next != nullptr) next->wake();
    for (Waiter* waiter : std::span(waiters).subspan(1)) {
      waiter->done = true;
      waiter->wake();
    }
  }

  /// Whether a job would have had to wait a moment ago.
  [[nodiscard]] bool is_busy() {
    const std::scoped_lock lock(mutex_);
    return running_;
  }

 private:
  /// A POSIX semaphore neither spins nor needs a lock on waking, and may be destroyed as soon as its wait returns.
  struct Waiter {
    explicit Waiter(Job& own) : job(&own) { ::sem_init(&semaphore, 0, 0); }
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() { ::sem_destroy(&semaphore); }

    void sleep() {
      while (::sem_wait(&semaphore) != 0) {
      }
    }
    void wake() { ::sem_post(&semaphore); }

    Job* job;
    bool done = false;
    sem_t semaphore{};
  };

  std::mutex mutex_;
  std::vector<Waiter*> waiting_;
  bool running_ = false;
};

}  // namespace nilas
