#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

namespace nilas::iceberg {

/// Edits a list that has at most one item for each value of `key_member`, in constant time for each edit. Replaced and
/// removed items stay in the list until `finish`.
template <typename Item, auto key_member>
class KeyedList {
 public:
  using Key = std::remove_cvref_t<decltype(std::declval<Item>().*key_member)>;

  explicit KeyedList(std::vector<Item>& items) : items_(&items) {
    for (std::size_t position = 0; const Item& item : items) positions_[item.*key_member] = position++;
  }

  [[nodiscard]] bool contains(const Key& key) const { return positions_.contains(key); }

  /// Both return whether they changed anything.
  bool remove(const Key& key) { return positions_.erase(key) > 0; }
  bool set(const Item& item) {
    const auto found = positions_.find(item.*key_member);
    if (found != positions_.end() && (*items_)[found->second] == item) return false;
    positions_[item.*key_member] = items_->size();
    items_->push_back(item);
    return true;
  }

  void finish() {
    std::vector<Item> kept;
    kept.reserve(positions_.size());
    for (std::size_t position = 0; position < items_->size(); ++position) {
      Item& item = (*items_)[position];
      const auto found = positions_.find(item.*key_member);
      if (found != positions_.end() && found->second == position) kept.push_back(std::move(item));
    }
    *items_ = std::move(kept);
  }

 private:
  std::vector<Item>* items_;
  boost::unordered_flat_map<Key, std::size_t> positions_;
};

}  // namespace nilas::iceberg
