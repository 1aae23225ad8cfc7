#include "api/paging.h"
#include "api/s3/object_call.h"
#include "api/xml.h"

namespace nilas::api::s3 {
namespace {

void require_visible_bucket(const ObjectCall& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog(), call.bucket);
  const access::Caller& caller = call.exchange.caller;
  call.exchange.subject = bucket.name;
  if (!caller.scope.table_id.empty() && catalog::locate_object(call.catalog(), bucket.name, caller.scope.table_id))
    return;
  catalog::Visibility(call.catalog(), caller).require(bucket.resource());
}

/// Whether the caller may be told that nothing starts with `prefix`, and nothing does.
bool is_empty_prefix(const ObjectCall& call, std::string_view prefix) {
  if (const auto address = call.locate(prefix, access::Privilege::select))
    return !catalog::has_objects_under(call.catalog(), *address);
  return prefix.contains('/');
}

}  // namespace

http::Response list_buckets(ObjectCall& call) {
  const XmlReply reply("ListAllMyBucketsResult", xml_namespace);
  pugi::xml_node list = reply.root().append_child("Buckets");
  if (!call.exchange.caller.scope.table_id.empty()) return reply.response();
  catalog::Visibility visibility(call.catalog(), call.exchange.caller);
  for (const catalog::Bucket& bucket : catalog::list_buckets(call.catalog(), page_after("", visibility)).items) {
    const pugi::xml_node item = list.append_child("Bucket");
    add_element(item, "Name", bucket.name);
    add_element(item, "CreationDate", iso_time(bucket.created_ms));
  }
  return reply.response();
}

http::Response head_bucket(ObjectCall& call) {
  require_visible_bucket(call);
  return {.headers = {{"x-amz-bucket-region", std::string(default_region)}}};
}

http::Response get_bucket_location(ObjectCall& call) {
  require_visible_bucket(call);
  return XmlReply("LocationConstraint", xml_namespace).response();
}

http::Response list_objects(ObjectCall& call) {
  const std::string_view prefix = call.request().parameter("prefix").value_or("");
  check_key(prefix);
  if (!is_empty_prefix(call, prefix)) {
    fail(ErrorKind::forbidden,
         "A table bucket cannot be listed: Iceberg finds a table's files through its metadata. If io-impl is "
         "HadoopFileIO, set it to org.apache.iceberg.aws.s3.S3FileIO.");
  }
  const bool url_encoded = call.request().parameter("encoding-type") == "url";
  const XmlReply reply("ListBucketResult", xml_namespace);
  reply.add("Name", call.bucket);
  reply.add("Prefix", url_encoded ? percent_encode_path(prefix) : std::string(prefix));
  if (url_encoded) reply.add("EncodingType", "url");
  reply.add("KeyCount", "0");
  reply.add("MaxKeys", "1000");
  reply.add("IsTruncated", "false");
  return reply.response();
}

}  // namespace nilas::api::s3
