#pragma once

#include "base/json.h"
#include "catalog/catalog.h"
#include "catalog/page.h"

namespace nilas::catalog {

struct Bucket {
  std::string name;
  std::string id;
  std::int64_t created_ms = 0;

  [[nodiscard]] access::Resource resource() const { return {id, name}; }
};

std::optional<Bucket> find_bucket(sql::Session& session, std::string_view name);
std::optional<Bucket> find_bucket(Catalog& catalog, std::string_view name);
/// Throws `no_such_bucket`.
Bucket get_bucket(Catalog& catalog, std::string_view name);
Page<Bucket> list_buckets(Catalog& catalog, const PageRequest& request);

Bucket create_bucket(Catalog& catalog, const access::Origin& origin, std::string_view name, const StringMap& tags = {});
/// Throws `not_empty` while it has a namespace. Its dropped tables stay in the trash.
void drop_bucket(Catalog& catalog, const access::Origin& origin, const Bucket& bucket);

/// Throws `no_such_bucket` unless this very bucket still exists.
void confirm_bucket(sql::Session& session, const Bucket& bucket);

}  // namespace nilas::catalog
