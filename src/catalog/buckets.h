#pragma once

#include "base/json.h"
#include "catalog/catalog.h"
#include "catalog/page.h"

namespace nilas::catalog {

enum class BucketKind : std::uint8_t {
  /// The server chooses each table's location, and nothing is listed.
  table,
  /// Clients choose paths, and list them.
  warehouse,
};

std::string_view name_of(BucketKind kind);
/// Throws `invalid`.
BucketKind parse_bucket_kind(std::string_view name);

struct Bucket {
  std::string name;
  std::string id;
  std::int64_t created_ms = 0;
  BucketKind kind = BucketKind::table;

  [[nodiscard]] access::Resource resource() const { return {id, name}; }
};

std::optional<Bucket> find_bucket(sql::Session& session, std::string_view name);
std::optional<Bucket> find_bucket(Catalog& catalog, std::string_view name);
/// Throws `no_such_bucket`.
Bucket get_bucket(Catalog& catalog, std::string_view name);
Page<Bucket> list_buckets(Catalog& catalog, const PageRequest& request);

Bucket create_bucket(Catalog& catalog, const access::Origin& origin, std::string_view name, const StringMap& tags = {},
                     BucketKind kind = BucketKind::table);
/// Throws `not_empty` while it has a namespace or a file. Its dropped tables stay in the trash.
void drop_bucket(Catalog& catalog, const access::Origin& origin, const Bucket& bucket);

/// Throws `no_such_bucket` unless this very bucket still exists.
void confirm_bucket(sql::Session& session, const Bucket& bucket);

}  // namespace nilas::catalog
