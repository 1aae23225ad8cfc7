#include "storage/session_pool.h"

#include <algorithm>
#include <thread>

namespace nilas::storage {

SessionPool::SessionPool(std::size_t most, std::function<std::unique_ptr<sql::Session>()> open)
    : most_(std::clamp(std::size_t{4} * std::thread::hardware_concurrency(), std::size_t{8}, most)),
      open_(std::move(open)) {}

SessionPool::Lease SessionPool::lease() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !closing_ && (!idle_.empty() || count_ < most_); });
  if (idle_.empty()) {
    idle_.push_back(open_());
    ++count_;
  }
  Lease lease(idle_.back().release(), Return{this});
  idle_.pop_back();
  return lease;
}

void SessionPool::while_closed(const std::function<void()>& meanwhile) {
  std::unique_lock lock(mutex_);
  closing_ = true;
  returned_.wait(lock, [&] { return idle_.size() == count_; });
  idle_.clear();
  count_ = 0;
  closing_ = false;
  returned_.notify_all();
  meanwhile();
}

void SessionPool::Return::operator()(sql::Session* session) const {
  if (pool == nullptr) return;
  const std::scoped_lock lock(pool->mutex_);
  pool->idle_.emplace_back(session);
  pool->closing_ ? pool->returned_.notify_all() : pool->returned_.notify_one();
}

}  // namespace nilas::storage
