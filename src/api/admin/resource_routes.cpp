#include <fmt/format.h>

#include "api/admin/access_routes.h"
#include "api/admin/connect_settings.h"
#include "api/paging.h"
#include "base/text.h"
#include "catalog/entry_rows.h"
#include "catalog/securable.h"

namespace nilas::api::admin {
namespace {

constexpr std::int64_t usual_resources = 100;

json::object item_of(const catalog::Bucket& bucket) {
  return {{"name", bucket.name}, {"parts", json::array{bucket.name}}, {"changedMs", bucket.created_ms}};
}

json::array parts_of(const std::string& bucket, catalog::Levels rest) {
  rest.insert(rest.begin(), bucket);
  return to_json(rest);
}

json::object item_of(const catalog::Namespace& space) {
  return {{"name", space.resource().name},
          {"parts", parts_of(space.bucket, space.levels)},
          {"changedMs", space.created_ms}};
}

json::object item_of(const catalog::Entry& entry) {
  json::array parts = parts_of(entry.name.bucket, entry.name.levels);
  parts.emplace_back(entry.name.name);
  return {{"name", entry.name.spelled()}, {"parts", std::move(parts)}, {"changedMs", entry.updated_ms}};
}

struct Listing {
  json::array items;
  std::optional<std::string> next;

  template <typename Item>
  void add(const catalog::Page<Item>& page) {
    for (const Item& item : page.items) items.emplace_back(item_of(item));
    next = page.next;
  }
};

/// With no `levels`, at any depth.
void list_in_bucket(Call& call, std::string_view kind, const catalog::Bucket& bucket,
                    const std::optional<catalog::Levels>& levels, const catalog::PageRequest& request,
                    Listing& listing) {
  if (kind == "namespace") return listing.add(catalog::list_namespaces(call.catalog, bucket, levels, request));
  listing.add(catalog::list_entries(call.catalog, catalog::parse_entry_kind(kind), bucket.name, levels, request));
}

http::Response list_resources(Call& call) {
  const std::string_view kind = call.parameter("kind").value_or("table");
  catalog::check_kind(kind);
  catalog::Visibility visibility(call.catalog, call.caller);
  catalog::PageRequest request = page_after(call.parameter("pageToken").value_or(""), visibility);
  const auto limit =
      static_cast<std::size_t>(std::min(call.count("limit").value_or(usual_resources), limits::control_page_items));
  request.limit = limit;
  request.shows = [&,
                   sought = to_lower(trim(call.parameter("search").value_or("")))](const access::Resource& resource) {
    return (sought.empty() || to_lower(resource.name).contains(sought)) && visibility.shows(resource);
  };

  Listing listing;
  const std::optional<std::string_view> within = call.parameter("within");
  if (kind == "bucket") {
    listing.add(catalog::list_buckets(call.catalog, request));
  } else if (within) {
    const std::vector<std::string> parts = catalog::parse_spelled(*within);
    list_in_bucket(call, kind, catalog::get_bucket(call.catalog, parts.front()),
                   catalog::Levels(parts.begin() + 1, parts.end()), request, listing);
  } else {
    for (const catalog::Bucket& bucket : catalog::list_buckets(call.catalog, {}).items) {
      if (listing.items.size() == limit) break;
      request.limit = limit - listing.items.size();
      list_in_bucket(call, kind, bucket, std::nullopt, request, listing);
    }
  }
  json::object reply{{"items", listing.items}, {"more", listing.next || (!within && listing.items.size() == limit)}};
  if (listing.next && (within || kind == "bucket")) reply["nextPageToken"] = page_token(*listing.next);
  return json_response(reply);
}

http::Response get_resource(Call& call) {
  const catalog::Securable found = call.catalog.store.read([&](sql::Session& session) {
    return catalog::get_securable(session, call.capture("name"), call.parameter("kind"));
  });
  call.subject = found.resource.name;
  catalog::Visibility(call.catalog, call.caller).require(found.resource);
  return json_response({{"name", found.resource.name},
                        {"parts", to_json(catalog::parse_spelled(found.resource.name))},
                        {"kind", found.kind},
                        {"id", found.resource.id()},
                        {"privileges", to_json(found.applicable(call.caller.held(found.resource)).names())}});
}

http::Response get_connect_settings(Call& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog, call.capture("bucket"));
  call.subject = bucket.name;
  catalog::Visibility visibility(call.catalog, call.caller);
  visibility.require(bucket.resource());
  const auto space = call.catalog.store.read(
      [&](sql::Session& session) { return catalog::find_namespace(session, bucket.name, {"default"}); });
  ConnectTarget target{.endpoint = call.endpoint(),
                       .key = {"YOUR_KEY_ID", "YOUR_SECRET"},
                       .bucket = bucket.name,
                       .has_default_namespace = space && visibility.shows(space->resource())};
  json::object reply{{"spark", spark_settings(target).text},
                     {"pyiceberg", pyiceberg_settings(target).text},
                     {"duckdb", duckdb_settings(target).text},
                     {"env", shell_settings(target).text}};
  if (bucket.kind != catalog::BucketKind::warehouse) return json_response(reply);
  reply["sparkHadoop"] = spark_hadoop_settings(target).text;
  if (const std::optional<HiveSettings>& hive = call.services.settings.hive; hive && hive->bucket == bucket.name) {
    const std::string authority = target.endpoint.substr(target.endpoint.find("//") + 2);
    target.metastore = fmt::format(
        "thrift://{}:{}", authority.substr(0, authority.ends_with(']') ? authority.size() : authority.rfind(':')),
        hive->port);
    reply["metastore"] = target.metastore;
    reply["sparkHive"] = spark_hive_settings(target).text;
  }
  return json_response(reply);
}

}  // namespace

std::vector<Route> resource_routes() {
  return {
      {"GET", "/nilas/v1/resources", "ListResources", list_resources},
      {"GET", "/nilas/v1/resources/{name}", "GetResource", get_resource},
      {"GET", "/nilas/v1/buckets/{bucket}/connect", "GetConnectSettings", get_connect_settings},
  };
}

}  // namespace nilas::api::admin
