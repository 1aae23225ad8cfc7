#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "access/caller.h"

namespace nilas::catalog {

/// Which part of a list, in name order, is wanted.
struct PageRequest {
  /// The `next` of the page before.
  std::string after;
  /// Only names that start with this.
  std::string prefix;
  /// At least 1.
  std::size_t limit = SIZE_MAX;
  /// What it turns down leaves no trace, in `next` either.
  std::function<bool(const access::Resource&)> shows = [](const access::Resource&) { return true; };
};

template <typename Item>
struct Page {
  std::vector<Item> items;
  /// Nothing on the last page.
  std::optional<std::string> next;
};

/// `fetch(after, count)` gives up to `count` items whose `cursor` is past `after`, in that order.
template <typename Item, typename Fetch, typename Cursor>
Page<Item> fill_page(const PageRequest& request, const Fetch& fetch, const Cursor& cursor) {
  constexpr std::int64_t rows_per_fetch = 1024;
  Page<Item> page;
  std::string after = request.after;
  for (bool more = true; more;) {
    std::vector<Item> rows = fetch(after, rows_per_fetch);
    more = std::ssize(rows) == rows_per_fetch;
    if (more) after = std::invoke(cursor, rows.back());
    for (Item& item : rows) {
      if (!request.shows(item.resource())) continue;
      if (page.items.size() == request.limit) {
        page.next = std::invoke(cursor, page.items.back());
        return page;
      }
      page.items.push_back(std::move(item));
    }
  }
  return page;
}

}  // namespace nilas::catalog
