#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace nilas {

/// Immutable values by name, up to a total weight; the least recently used go first. Thread-safe.
template <typename Value>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null when absent.
  std::shared_ptr<const Value> find(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found->second);
    return found->second->value;
  }

  /// The newest value stays even when it alone is over the capacity.
  void put(std::string_view key, std::shared_ptr<const Value> value, std::size_t weight = 1) {
    Items evicted;  // Freed after the lock is released.
    const std::scoped_lock lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) evict(found->second, evicted);
    while (!items_.empty() && weight_ + weight > capacity_) evict(std::prev(items_.end()), evicted);
    items_.push_front({std::string(key), std::move(value), weight});
    index_.emplace(items_.front().key, items_.begin());
    weight_ += weight;
  }

  void erase(std::string_view key) {
    Items evicted;
    const std::scoped_lock lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) evict(found->second, evicted);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    index_.clear();
    items_.clear();
    weight_ = 0;
  }

 private:
  struct Item {
    std::string key;
    std::shared_ptr<const Value> value;
    std::size_t weight;
  };
  using Items = std::list<Item>;

  void evict(Items::iterator item, Items& into) {
    weight_ -= item->weight;
    index_.erase(item->key);
    into.splice(into.end(), items_, item);
  }

  std::size_t capacity_;
  std::size_t weight_ = 0;
  std::mutex mutex_;
  Items items_;
  std::unordered_map<std::string_view, typename Items::iterator> index_;
};

}  // namespace nilas
