#include "catalog/namespaces.h"

#include "access/grants.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"

namespace nilas::catalog {
namespace {

const std::string& select_namespaces() {
  static const std::string text = "SELECT id, bucket, name, lineage, created_ms FROM namespaces WHERE ";
  return text;
}

Namespace read_namespace(sql::Row& row) {
  return {row.text(), row.text(), levels_of(row.text()), row.text(), row.integer()};
}

std::string properties_text(const StringMap& properties) {
  std::string text = to_text(to_json(properties));
  if (text.size() > limits::properties_bytes) {
    refuse("A namespace's properties can take {} bytes at most", limits::properties_bytes);
  }
  return text;
}

StringMap read_properties(sql::Session& session, const Namespace& space) {
  const auto text = session.one("SELECT properties FROM namespaces WHERE id = ?1", {space.id}, &sql::Row::text);
  if (!text) fail_no_such_namespace(space.levels);
  return json_as<StringMap>(parse_json(*text, "A namespace's properties"), "A namespace's properties");
}

Namespace insert_child(sql::Session& session, const Namespace& parent, const std::string& level,
                       std::string_view properties) {
  Namespace child{.id = random_uuid(), .bucket = parent.bucket, .levels = parent.levels, .created_ms = now_ms()};
  child.levels.push_back(level);
  child.lineage = parent.lineage + ' ' + child.id;
  session.execute("INSERT INTO namespaces VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                  {child.id, child.bucket, joined(child.levels), joined(parent.levels), child.lineage, child.created_ms,
                   properties});
  return child;
}

}  // namespace

void fail_no_such_namespace(const Levels& levels) {
  fail(ErrorKind::no_such_namespace, "Namespace does not exist: {}", join(levels, "."));
}

std::optional<Namespace> find_namespace(sql::Session& session, std::string_view bucket, const Levels& levels) {
  return session.one(select_namespaces() + "bucket = ?1 AND name = ?2", {bucket, joined(levels)}, read_namespace);
}

std::optional<Namespace> find_namespace_by_id(sql::Session& session, std::string_view id) {
  return session.one(select_namespaces() + "id = ?1", {id}, read_namespace);
}

Namespace get_namespace(Catalog& catalog, std::string_view bucket, const Levels& levels) {
  auto found = catalog.store.read([&](sql::Session& session) { return find_namespace(session, bucket, levels); });
  if (found) return *found;
  get_bucket(catalog, bucket);
  fail_no_such_namespace(levels);
}

Page<Namespace> list_namespaces(Catalog& catalog, const Bucket& bucket, const std::optional<Levels>& parent,
                                const PageRequest& request) {
  const std::string statement =
      select_namespaces() + (parent ? "parent = ?2" : "?2 = ''") +
      " AND bucket = ?1 AND name > ?3 AND name >= ?4 AND substr(name, 1, length(?4)) = ?4 ORDER BY name LIMIT ?5";
  const auto fetch = [&](std::string_view after, std::int64_t count) {
    return catalog.store.read([&](sql::Session& session) {
      return session.all(statement, {bucket.name, joined(parent.value_or(Levels{})), after, request.prefix, count},
                         read_namespace);
    });
  };
  return fill_page<Namespace>(request, fetch, [](const Namespace& space) { return joined(space.levels); });
}

access::Resource nearest_container(Catalog& catalog, const Bucket& bucket, Levels levels) {
  check_levels(levels);
  return catalog.store.read([&](sql::Session& session) {
    for (levels.pop_back(); !levels.empty(); levels.pop_back()) {
      if (const auto parent = find_namespace(session, bucket.name, levels)) return parent->resource();
    }
    return bucket.resource();
  });
}

Namespace create_namespace(Catalog& catalog, const access::Origin& origin, const Bucket& bucket, const Levels& levels,
                           const StringMap& properties) {
  check_levels(levels);
  const std::string text = properties_text(properties);
  Namespace space;
  catalog.store.write([&](sql::Session& session) {
    confirm_bucket(session, bucket);
    if (find_namespace(session, bucket.name, levels)) {
      fail(ErrorKind::already_exists, "Namespace already exists: {}", join(levels, "."));
    }
    space = {.bucket = bucket.name, .lineage = bucket.id};
    for (auto level = levels.begin(); level != levels.end(); ++level) {
      if (std::optional<Namespace> existing = find_namespace(session, bucket.name, {levels.begin(), level + 1})) {
        space = std::move(*existing);
      } else {
        space = insert_child(session, space, *level, level + 1 == levels.end() ? std::string_view(text) : "{}");
        access::grant_to_creator(session, *origin.caller, space.resource(), access::editor);
      }
    }
    origin.record(session, space.id);
  });
  return space;
}

Namespace ensure_namespace(Catalog& catalog, const access::Origin& origin, const Bucket& bucket, const Levels& levels) {
  if (!catalog.store.read([&](sql::Session& session) { return find_namespace(session, bucket.name, levels); })) {
    origin.caller->require({access::Privilege::create_namespace, access::Privilege::create_table},
                           nearest_container(catalog, bucket, levels));
    try {
      return create_namespace(catalog, origin, bucket, levels, {});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::already_exists) throw;
    }
  }
  return get_namespace(catalog, bucket.name, levels);
}

void drop_namespace(Catalog& catalog, const access::Origin& origin, const Namespace& space) {
  const std::string name = joined(space.levels);
  catalog.store.write([&](sql::Session& session) {
    if (session.count("DELETE FROM namespaces WHERE id = ?1", {space.id}) == 0) fail_no_such_namespace(space.levels);
    if (session.exists("SELECT 1 FROM namespaces WHERE bucket = ?1 AND parent = ?2 LIMIT 1", {space.bucket, name}) ||
        session.exists("SELECT 1 FROM entries WHERE bucket = ?1 AND namespace = ?2 AND state = 'live' LIMIT 1",
                       {space.bucket, name})) {
      fail(ErrorKind::not_empty, "Namespace {} is not empty: drop its tables, views and namespaces first",
           join(space.levels, "."));
    }
    access::forget_grants(session, space.id);
    origin.record(session, space.id);
  });
}

StringMap properties_of(Catalog& catalog, const Namespace& space) {
  return catalog.store.read([&](sql::Session& session) { return read_properties(session, space); });
}

std::vector<std::string> update_properties(Catalog& catalog, const access::Origin& origin, const Namespace& space,
                                           const StringMap& updates, const std::vector<std::string>& removals) {
  std::vector<std::string> missing;
  catalog.store.write([&](sql::Session& session) {
    StringMap properties = read_properties(session, space);
    missing = removals;
    std::erase_if(missing, [&](const std::string& name) { return properties.contains(name); });
    for (const std::string& name : removals) properties.erase(name);
    for (const auto& [name, value] : updates) properties[name] = value;
    session.execute("UPDATE namespaces SET properties = ?2 WHERE id = ?1", {space.id, properties_text(properties)});
    origin.record(session, to_text(to_json(missing)));
  });
  return missing;
}

}  // namespace nilas::catalog
