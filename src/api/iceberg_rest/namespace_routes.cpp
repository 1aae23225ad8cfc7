#include <algorithm>

#include <fmt/format.h>

#include "api/iceberg_rest/identifiers.h"
#include "api/iceberg_rest/protocol.h"
#include "api/idempotency.h"

namespace nilas::api::iceberg_rest {
namespace {

using access::Privilege;

catalog::Namespace visible_namespace(Call& call) {
  catalog::Namespace space = namespace_in_path(call);
  catalog::Visibility(call.catalog, call.caller).require(space.resource());
  return space;
}

http::Response describe(const catalog::Levels& levels, const StringMap& properties) {
  return json_response({{"namespace", to_json(levels)}, {"properties", to_json(properties)}});
}

http::Response list_namespaces(Call& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog, bucket_name(call));
  const catalog::Levels parent = catalog::levels_of(call.parameter("parent").value_or(""));
  catalog::Visibility visibility(call.catalog, call.caller);
  visibility.require(parent.empty() ? bucket.resource()
                                    : catalog::get_namespace(call.catalog, bucket.name, parent).resource());
  const auto page = catalog::list_namespaces(call.catalog, bucket, parent, requested_page(call, visibility));
  json::array names;
  for (const catalog::Namespace& space : page.items) names.emplace_back(to_json(space.levels));
  return page_response("namespaces", std::move(names), page.next);
}

struct Creation {
  catalog::Levels levels;
  StringMap properties;
};

Creation parse_creation(Call& call) {
  JsonFields fields = call.fields();
  return {fields.required<catalog::Levels>("namespace"),
          fields.optional<StringMap>("properties").value_or(StringMap{})};
}

http::Response create_namespace(Call& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog, bucket_name(call));
  const auto [levels, properties] = parse_creation(call);
  call.require({Privilege::create_namespace}, catalog::nearest_container(call.catalog, bucket, levels));
  call.subject = catalog::spell(bucket.name, levels);
  catalog::create_namespace(call.catalog, call.origin, bucket, levels, properties);
  return describe(levels, properties);
}

http::Response replay_namespace_creation(Call& call, std::string_view /*id*/) {
  const auto [levels, properties] = parse_creation(call);
  return describe(levels, properties);
}

http::Response load_namespace(Call& call) {
  const catalog::Namespace space = visible_namespace(call);
  // Someone who may use one table in it can see the namespace, but not its properties.
  const bool described = call.caller.allows(Privilege::describe, space.resource());
  return describe(space.levels, described ? catalog::properties_of(call.catalog, space) : StringMap{});
}

http::Response namespace_exists(Call& call) {
  visible_namespace(call);
  return no_content();
}

http::Response drop_namespace(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  call.require({Privilege::drop}, space.resource());
  catalog::drop_namespace(call.catalog, call.origin, space);
  return no_content();
}

struct PropertyChanges {
  StringMap updates;
  std::vector<std::string> removals;
};

PropertyChanges parse_changes(Call& call) {
  JsonFields fields = call.fields();
  PropertyChanges changes{fields.optional<StringMap>("updates").value_or(StringMap{}),
                          fields.optional<std::vector<std::string>>("removals").value_or(std::vector<std::string>{})};
  std::ranges::sort(changes.removals);
  changes.removals.erase(std::ranges::unique(changes.removals).begin(), changes.removals.end());
  return changes;
}

http::Response changes_reply(const PropertyChanges& changes, const std::vector<std::string>& missing) {
  json::array updated;
  for (const auto& [name, value] : changes.updates) updated.emplace_back(name);
  std::vector<std::string> removed;
  std::ranges::set_difference(changes.removals, missing, std::back_inserter(removed));
  return json_response({{"updated", std::move(updated)}, {"removed", to_json(removed)}, {"missing", to_json(missing)}});
}

http::Response update_properties(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  call.require({Privilege::alter}, space.resource());
  const PropertyChanges changes = parse_changes(call);
  for (const std::string& name : changes.removals) {
    if (!changes.updates.contains(name)) continue;
    return error_response(422, "UnprocessableEntityException",
                          fmt::format("The property {} is both updated and removed", name));
  }
  return changes_reply(changes,
                       catalog::update_properties(call.catalog, call.origin, space, changes.updates, changes.removals));
}

http::Response replay_update(Call& call, std::string_view missing) {
  return changes_reply(parse_changes(call),
                       json_as<std::vector<std::string>>(parse_json(missing, "A receipt"), "A receipt"));
}

}  // namespace

std::vector<Route> namespace_routes() {
  constexpr std::string_view all = "/v1/{prefix}/namespaces";
  constexpr std::string_view one = "/v1/{prefix}/namespaces/{namespace}";
  return {
      {"GET", all, "ListNamespaces", list_namespaces},
      {"POST", all, "CreateNamespace", create_namespace, replay_namespace_creation},
      {"GET", one, "LoadNamespace", load_namespace},
      {"HEAD", one, "NamespaceExists", namespace_exists},
      {"DELETE", one, "DropNamespace", drop_namespace, replay_no_content},
      {"POST", "/v1/{prefix}/namespaces/{namespace}/properties", "UpdateNamespaceProperties", update_properties,
       replay_update},
  };
}

}  // namespace nilas::api::iceberg_rest
