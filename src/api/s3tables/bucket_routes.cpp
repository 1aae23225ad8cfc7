#include "api/s3tables/protocol.h"
#include "api/s3tables/resources.h"

/// Buckets and their namespaces.
namespace nilas::api::s3tables {
namespace {

using access::Privilege;

json::object describe(const Call& call, const catalog::Bucket& bucket) {
  return {{"arn", bucket_arn(call, bucket.name)}, {"name", bucket.name},
          {"ownerAccountId", account_id},         {"createdAt", iso_time(bucket.created_ms)},
          {"tableBucketId", bucket.id},           {"type", "customer"},
          {"kind", name_of(bucket.kind)}};
}

http::Response create_bucket(Call& call) {
  JsonFields fields = call.fields();
  const auto name = fields.required<std::string>("name");
  call.subject = name;
  call.caller.require_admin("create a bucket");
  refuse_absent_features(fields);
  catalog::create_bucket(call.catalog, call.origin, name, fields.optional<StringMap>("tags").value_or(StringMap{}),
                         catalog::parse_bucket_kind(fields.optional<std::string>("kind").value_or("table")));
  return json_response({{"arn", bucket_arn(call, name)}});
}

http::Response list_buckets(Call& call) {
  const std::string_view type = call.parameter("type").value_or("customer");
  if (type != "customer" && type != "aws") refuse("The parameter type must be customer or aws, not '{}'", type);
  catalog::Visibility visibility(call.catalog, call.caller);
  const catalog::PageRequest request = requested_page(call, "maxBuckets", visibility);
  const auto page = type == "aws" ? catalog::Page<catalog::Bucket>{} : catalog::list_buckets(call.catalog, request);
  json::array buckets;
  for (const catalog::Bucket& bucket : page.items) buckets.emplace_back(describe(call, bucket));
  return page_response("tableBuckets", std::move(buckets), page.next);
}

http::Response get_bucket(Call& call) {
  return json_response(describe(call, visible_bucket(call)));
}

http::Response delete_bucket(Call& call) {
  const catalog::Bucket bucket = named_bucket(call);
  // An editor holds `drop` on the bucket for the sake of what is in it, and could not make the bucket again.
  call.caller.require_admin("drop a bucket");
  catalog::drop_bucket(call.catalog, call.origin, bucket);
  return no_content();
}

json::object describe(const catalog::Namespace& space) {
  return {{"namespace", to_json(space.levels)},
          {"createdAt", iso_time(space.created_ms)},
          {"createdBy", account_id},
          {"ownerAccountId", account_id},
          {"namespaceId", space.id},
          {"tableBucketId", space.lineage.substr(0, space.lineage.find(' '))}};
}

http::Response create_namespace(Call& call) {
  const catalog::Bucket bucket = named_bucket(call);
  const auto levels = call.fields().required<catalog::Levels>("namespace");
  call.require({Privilege::create_namespace}, catalog::nearest_container(call.catalog, bucket, levels));
  call.subject = catalog::spell(bucket.name, levels);
  catalog::create_namespace(call.catalog, call.origin, bucket, levels, {});
  return json_response({{"tableBucketARN", bucket_arn(call, bucket.name)}, {"namespace", to_json(levels)}});
}

http::Response list_namespaces(Call& call) {
  const catalog::Bucket bucket = visible_bucket(call);
  catalog::Visibility visibility(call.catalog, call.caller);
  const auto page =
      catalog::list_namespaces(call.catalog, bucket, std::nullopt, requested_page(call, "maxNamespaces", visibility));
  json::array spaces;
  for (const catalog::Namespace& space : page.items) spaces.emplace_back(describe(space));
  return page_response("namespaces", std::move(spaces), page.next);
}

http::Response get_namespace(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  catalog::Visibility(call.catalog, call.caller).require(space.resource());
  return json_response(describe(space));
}

http::Response delete_namespace(Call& call) {
  const catalog::Namespace space = namespace_in_path(call);
  call.require({Privilege::drop}, space.resource());
  catalog::drop_namespace(call.catalog, call.origin, space);
  return no_content();
}

}  // namespace

std::vector<Route> bucket_routes() {
  return {
      {"PUT", "/buckets", "CreateTableBucket", create_bucket},
      {"GET", "/buckets", "ListTableBuckets", list_buckets},
      {"GET", "/buckets/{arn}", "GetTableBucket", get_bucket},
      {"DELETE", "/buckets/{arn}", "DeleteTableBucket", delete_bucket},
      {"PUT", "/namespaces/{arn}", "CreateNamespace", create_namespace},
      {"GET", "/namespaces/{arn}", "ListNamespaces", list_namespaces},
      {"GET", "/namespaces/{arn}/{namespace}", "GetNamespace", get_namespace},
      {"DELETE", "/namespaces/{arn}/{namespace}", "DeleteNamespace", delete_namespace},
  };
}

}  // namespace nilas::api::s3tables
