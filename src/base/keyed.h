#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace nilas {

/// One `Value` for each name, made on first use and gone with its last user: a lock or a queue for each table.
/// Thread-safe, and must outlive what it hands out.
template <typename Value>
class Keyed {
 public:
  std::shared_ptr<Value> get(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = slots_[key];
    ++slot.users;
    return {&slot.value, [this, key](Value*) { release(key); }};
  }

 private:
  struct Slot {
    Value value;
    std::size_t users = 0;
  };

  void release(const std::string& key) {
    const std::scoped_lock lock(mutex_);
    const auto slot = slots_.find(key);
    if (--slot->second.users == 0) slots_.erase(slot);
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Slot> slots_;
};

}  // namespace nilas
