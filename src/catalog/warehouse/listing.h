#pragma once

#include "catalog/objects.h"

namespace nilas::catalog {

struct KeyQuery {
  std::string prefix;
  std::string delimiter;
  /// The last key or common prefix of the page before.
  std::string after;
  std::int64_t limit = limits::listed_keys;
};

struct ListedKey {
  std::int64_t created_ms = 0;
  std::int64_t size = 0;
  std::string etag;
};

struct KeyPage {
  /// Nothing stands for a common prefix.
  std::map<std::string, std::optional<ListedKey>> items;
  bool more = false;
};

/// The keys of a warehouse bucket that `caller` may read, as S3 lists them.
KeyPage list_keys(Catalog& catalog, const access::Caller& caller, const Entry& loose_owner, const KeyQuery& query);

}  // namespace nilas::catalog
