#include <array>

#include "api/hive/call.h"
#include "base/text.h"
#include "catalog/location.h"
#include "catalog/visibility.h"
#include "catalog/warehouse/paths.h"

namespace nilas::api::hive {
namespace {

using access::Privilege;

// The properties that Iceberg's Hive catalog makes of a database's fields.
constexpr const char* comment_property = "comment";
constexpr const char* location_property = "location";
constexpr const char* owner_property = "hive.metastore.database.owner";
constexpr const char* owner_type_property = "hive.metastore.database.owner-type";
/// From 1 up.
constexpr auto owner_types = std::to_array<std::string_view>({"USER", "ROLE", "GROUP"});

/// Clients make a location from their own warehouse folder, which is often on their own disk.
StringMap properties_from(const Call& call, const wire::Database& database) {
  StringMap properties(database.parameters.begin(), database.parameters.end());
  properties.erase(location_property);
  const std::optional<catalog::Location> place = catalog::parse_location(database.location);
  if (place && place->bucket == call.bucket.name) properties[location_property] = database.location;
  if (database.__isset.description) properties[comment_property] = database.description;
  if (database.__isset.owner) properties[owner_property] = database.owner;
  if (database.owner_type >= 1 && database.owner_type <= std::ssize(owner_types))
    properties[owner_type_property] = owner_types.at(database.owner_type - 1);
  for (const auto& [name, value] : properties) {
    if (!is_utf8(name) || !is_utf8(value)) refuse("The property {} is not UTF-8", name);
  }
  return properties;
}

}  // namespace

void create_database(Call& call, const wire::Database& database) {
  call.require({Privilege::create_namespace}, call.bucket.resource());
  const catalog::Levels levels{to_lower(database.name)};
  call.subject = catalog::spell(call.bucket.name, levels);
  catalog::create_namespace(call.catalog, call.audited(), call.bucket, levels, properties_from(call, database));
}

wire::Database get_database(Call& call, const std::string& name) {
  const catalog::Namespace space = call.database(name);
  call.subject = space.resource().name;
  catalog::Visibility(call.catalog, call.caller).require(space.resource());
  StringMap properties = catalog::properties_of(call.catalog, space);
  wire::Database database;
  database.name = space.levels.front();
  database.location = catalog::location_of(space, properties);
  if (!call.caller.allows(Privilege::describe, space.resource())) return database;
  properties.erase(location_property);
  if (const auto comment = properties.extract(comment_property)) database.__set_description(comment.mapped());
  if (const auto owner = properties.extract(owner_property)) database.__set_owner(owner.mapped());
  if (const auto type = properties.extract(owner_type_property)) {
    const auto* known = std::ranges::find(owner_types, type.mapped());
    if (known != owner_types.end())
      database.__set_owner_type(static_cast<std::int32_t>(known - owner_types.begin()) + 1);
  }
  database.parameters = {properties.begin(), properties.end()};
  return database;
}

std::vector<std::string> list_databases(Call& call, std::string_view pattern) {
  catalog::Visibility visibility(call.catalog, call.caller);
  const catalog::PageRequest all{.shows = [&](const access::Resource& space) { return visibility.shows(space); }};
  std::vector<std::string> names;
  for (const catalog::Namespace& space :
       catalog::list_namespaces(call.catalog, call.bucket, catalog::Levels{}, all).items) {
    if (matches(pattern, space.levels.front())) names.push_back(space.levels.front());
  }
  return names;
}

void alter_database(Call& call, const std::string& name, const wire::Database& database) {
  const catalog::Namespace space = call.database(name);
  call.require({Privilege::alter}, space.resource());
  const StringMap wanted = properties_from(call, database);
  std::vector<std::string> removals;
  for (const auto& [property, value] : catalog::properties_of(call.catalog, space)) {
    if (!wanted.contains(property) && property != location_property) removals.push_back(property);
  }
  catalog::update_properties(call.catalog, call.audited(), space, wanted, removals);
}

void drop_database(Call& call, const std::string& name, bool cascade) {
  const catalog::Namespace space = call.database(name);
  call.require({Privilege::drop}, space.resource());
  if (cascade) {
    for (const std::string& table : list_tables(call, name, "*", "")) drop_table(call, name, table);
    call.subject = space.resource().name;
  }
  catalog::drop_namespace(call.catalog, call.audited(), space);
}

}  // namespace nilas::api::hive
