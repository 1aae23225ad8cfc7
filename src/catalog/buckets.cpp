#include "catalog/buckets.h"

#include "access/grants.h"
#include "base/error.h"
#include "base/ids.h"
#include "catalog/changes.h"
#include "catalog/names.h"
#include "catalog/tags.h"

namespace nilas::catalog {
namespace {

Bucket read_bucket(sql::Row& row) {
  return {row.text(), row.text(), row.integer()};
}

[[noreturn]] void missing(std::string_view name) {
  fail(ErrorKind::no_such_bucket, "Bucket does not exist: {}", name);
}

}  // namespace

std::optional<Bucket> find_bucket(sql::Session& session, std::string_view name) {
  return session.one("SELECT name, id, created_ms FROM buckets WHERE name = ?1", {name}, read_bucket);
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
          "SELECT name, id, created_ms FROM buckets WHERE name > ?1 AND substr(name, 1, length(?2)) = ?2 "
          "ORDER BY name LIMIT ?3",
          {after, request.prefix, count}, read_bucket);
    });
  };
  return fill_page<Bucket>(request, fetch, &Bucket::name);
}

Bucket create_bucket(Catalog& catalog, const access::Origin& origin, std::string_view name, const StringMap& tags) {
  check_bucket_name(name);
  Bucket bucket{std::string(name), random_uuid(), now_ms()};
  catalog.store.write([&](sql::Session& session) {
    if (find_bucket(session, name)) fail(ErrorKind::already_exists, "Bucket already exists: {}", name);
    session.execute("INSERT INTO buckets VALUES (?1, ?2, 'table', ?3)", {name, bucket.id, bucket.created_ms});
    add_tags(session, bucket.id, tags);
    origin.record(session, bucket.id);
  });
  return bucket;
}

void drop_bucket(Catalog& catalog, const access::Origin& origin, const Bucket& bucket) {
  catalog.store.write([&](sql::Session& session) {
    confirm_bucket(session, bucket);
    if (session.exists("SELECT 1 FROM namespaces WHERE bucket = ?1 LIMIT 1", {bucket.name})) {
      fail(ErrorKind::not_empty, "Bucket {} is not empty: drop its namespaces first", bucket.name);
    }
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
