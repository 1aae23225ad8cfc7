#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/update.h"

// What the lists of schemas, partition specs, sort orders and view versions have in common. `what` names one item.
namespace nilas::iceberg {

template <typename Item>
std::int32_t id_of(const Item& item) {
  if constexpr (std::same_as<Item, Schema>) {
    return item.id();
  } else {
    return item.id;
  }
}

template <typename Item>
const Item* find_by_id(const std::vector<Item>& items, std::int32_t id) {
  const auto found = std::ranges::find_last(items, id, id_of<Item>);
  return found.empty() ? nullptr : &found.front();
}

/// Throws `invalid` when the id is absent.
template <typename Item>
const Item& at_id(const std::vector<Item>& items, std::int32_t id, std::string_view what) {
  const Item* item = find_by_id(items, id);
  if (item == nullptr) refuse("There is no {} with id {}", what, id);
  return *item;
}

template <typename Item>
void check_unique_ids(const std::vector<Item>& items, std::string_view what) {
  auto ids = items | std::views::transform(id_of<Item>) | std::ranges::to<std::vector>();
  std::ranges::sort(ids);
  if (!ids.empty() && ids.front() < 0) refuse("The id of a {} cannot be negative: {}", what, ids.front());
  const auto repeat = std::ranges::adjacent_find(ids);
  if (repeat != ids.end()) refuse("More than one {} has id {}", what, *repeat);
}

/// Whether the list has an item that is the same as `item` but for its id. That one then counts as added last.
template <typename Item>
bool reuse(const std::vector<Item>& items, const Item& item, std::optional<std::int32_t>& added_id) {
  const auto same = std::ranges::find_if(items, [&](const Item& other) { return other.same_as(item); });
  if (same != items.end()) added_id = id_of(*same);
  return same != items.end();
}

/// The id for one more item: above all in the list, and at least `lowest`. Throws `invalid` when the list is full.
template <typename Item>
std::int32_t next_id(const std::vector<Item>& items, std::int32_t lowest, std::string_view what) {
  if (items.size() >= limits::definitions_per_table) {
    refuse("Cannot add a {}: there may be at most {}", what, limits::definitions_per_table);
  }
  std::int64_t next = lowest;
  for (const Item& item : items) next = std::max(next, std::int64_t{id_of(item)} + 1);
  if (next >= std::numeric_limits<std::int32_t>::max()) refuse("Cannot add a {}: its id would overflow", what);
  return static_cast<std::int32_t>(next);
}

/// `id`, or `added` in place of `last_added`.
inline std::int32_t resolve_id(std::int32_t id, std::optional<std::int32_t> added, std::string_view what) {
  if (id != last_added) return id;
  if (!added) refuse("Cannot use the last added {0}: no {0} has been added", what);
  return *added;
}

/// Drops a log up to its last entry for something that is gone. With a gap, the log would name for some times what
/// was not current then.
template <typename Entry, typename IsGone>
void erase_through_last(std::vector<Entry>& log, IsGone is_gone) {
  log.erase(log.begin(), std::find_if(log.rbegin(), log.rend(), is_gone).base());
}

}  // namespace nilas::iceberg
