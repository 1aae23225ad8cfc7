#pragma once

#include "catalog/buckets.h"
#include "catalog/names.h"

namespace nilas::catalog {

struct Namespace {
  std::string id;
  std::string bucket;
  Levels levels;
  /// The ids from its bucket down to itself. A namespace never moves, so this never changes.
  std::string lineage;
  std::int64_t created_ms = 0;

  [[nodiscard]] access::Resource resource() const { return {lineage, spell(bucket, levels)}; }
};

std::optional<Namespace> find_namespace(sql::Session& session, std::string_view bucket, const Levels& levels);
std::optional<Namespace> find_namespace_by_id(sql::Session& session, std::string_view id);
/// Throws `no_such_namespace` or `no_such_bucket`.
Namespace get_namespace(Catalog& catalog, std::string_view bucket, const Levels& levels);
/// The children of `parent`, which may be empty; with no `parent`, those of every level.
Page<Namespace> list_namespaces(Catalog& catalog, const Bucket& bucket, const std::optional<Levels>& parent,
                                const PageRequest& request);

/// The innermost part of a name that exists already: where the right to create the rest is needed.
access::Resource nearest_container(Catalog& catalog, const Bucket& bucket, Levels levels);
/// Also creates the parents that are missing.
Namespace create_namespace(Catalog& catalog, const access::Origin& origin, const Bucket& bucket, const Levels& levels,
                           const StringMap& properties);
/// The namespace for a new table. If it is missing it is created, which the caller must be allowed to do.
Namespace ensure_namespace(Catalog& catalog, const access::Origin& origin, const Bucket& bucket, const Levels& levels);
/// Throws `not_empty` while it holds a table, view or namespace. Its dropped tables stay in the trash.
void drop_namespace(Catalog& catalog, const access::Origin& origin, const Namespace& space);

StringMap properties_of(Catalog& catalog, const Namespace& space);
/// Returns those of `removals` that were not there, which it also records as a JSON array.
std::vector<std::string> update_properties(Catalog& catalog, const access::Origin& origin, const Namespace& space,
                                           const StringMap& updates, const std::vector<std::string>& removals);

[[noreturn]] void fail_no_such_namespace(const Levels& levels);

}  // namespace nilas::catalog
