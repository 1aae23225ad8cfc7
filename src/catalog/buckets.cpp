#include "catalog/buckets.h"

#include "access/grants.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "catalog/changes.h"
#include "catalog/names.h"
#include "catalog/records.h"
#include "catalog/tags.h"
#include "catalog/warehouse/loose_files.h"

namespace nilas::catalog {
namespace {

Bucket read_bucket(sql::Row& row) {
  return {row.text(), row.text(), row.integer(), parse_bucket_kind(row.text())};
}

[[noreturn]] void missing(std::string_view name) {
  fail(ErrorKind::no_such_bucket, "Bucket does not exist: {}", name);
}

}  // namespace

std::string_view name_of(BucketKind kind) {
  return kind == BucketKind::table ? "table" : "warehouse";
}

BucketKind parse_bucket_kind(std::string_view name) {
  const std::string kind = to_lower(trim(name));
  if (kind != "table" && kind != "warehouse") refuse("A bucket's kind must be table or warehouse, not '{}'", name);
  return kind == "table" ? BucketKind::table : BucketKind::warehouse;
}

std::optional<Bucket> find_bucket(sql::Session& session, std::string_view name) {
  return session.one("SELECT name, id, created_ms, kind FROM buckets WHERE name = ?1", {name}, read_bucket);
}

std::optional<Bucket> find_bucket(Catalog& catalog, std::string_view name) {
  return catalog.store.read([&](sql::Session& session) { return find_bucket(session, name); });
}

Bucket get_bucket(Catalog& catalog, std::string_view name) {
  std::optional<Bucket> bucket = find_bucket(catalog, name);
  if (!bucket) missing(name);
  return *bucket;
}

Page<Bucket> list_buckets(Catalog& catalog, const PageRequest& request) {
  const auto fetch = [&](std::string_view after, std::int64_t count) {
    return catalog.store.read([&](sql::Session& session) {
      return session.all(
          "SELECT name, id, created_ms, kind FROM buckets WHERE name > ?1 AND substr(name, 1, length(?2)) = ?2 "
          "ORDER BY name LIMIT ?3",
          {after, request.prefix, count}, read_bucket);
    });
  };
  return fill_page<Bucket>(request, fetch, &Bucket::name);
}

Bucket create_bucket(Catalog& catalog, const access::Origin& origin, std::string_view name, const StringMap& tags,
                     BucketKind kind) {
  check_bucket_name(name);
  Bucket bucket{std::string(name), random_uuid(), now_ms(), kind};
  std::optional<std::string> loose_owner;
  catalog.store.write([&](sql::Session& session) {
    if (find_bucket(session, name)) fail(ErrorKind::already_exists, "Bucket already exists: {}", name);
    session.execute("INSERT INTO buckets VALUES (?1, ?2, ?3, ?4)", {name, bucket.id, name_of(kind), bucket.created_ms});
    if (kind == BucketKind::warehouse) loose_owner = create_loose_owner(session, bucket);
    add_tags(session, bucket.id, tags);
    origin.record(session, bucket.id);
  });
  if (loose_owner) refresh_record(catalog, *loose_owner);
  return bucket;
}

void drop_bucket(Catalog& catalog, const access::Origin& origin, const Bucket& bucket) {
  catalog.store.write([&](sql::Session& session) {
    confirm_bucket(session, bucket);
    if (session.exists("SELECT 1 FROM namespaces WHERE bucket = ?1 LIMIT 1", {bucket.name})) {
      fail(ErrorKind::not_empty, "Bucket {} is not empty: drop its namespaces first", bucket.name);
    }
    if (bucket.kind == BucketKind::warehouse) drop_loose_owner(session, bucket);
    session.execute("DELETE FROM buckets WHERE id = ?1", {bucket.id});
    forget_tags(session, bucket.id);
    forget_maintenance(session, bucket.id);
    access::forget_grants(session, bucket.id);
    origin.record(session, bucket.id);
  });
}

void confirm_bucket(sql::Session& session, const Bucket& bucket) {
  if (!session.exists("SELECT 1 FROM buckets WHERE id = ?1", {bucket.id})) missing(bucket.name);
}

}  // namespace nilas::catalog
