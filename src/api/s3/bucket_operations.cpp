#include "api/paging.h"
#include "api/s3/object_call.h"
#include "api/xml.h"
#include "catalog/entry_rows.h"

namespace nilas::api::s3 {

void require_visible_bucket(const ObjectCall& call) {
  const catalog::Bucket bucket = catalog::get_bucket(call.catalog(), call.bucket);
  const access::Caller& caller = call.exchange.caller;
  call.exchange.subject = bucket.name;
  if (!caller.scope.table_id.empty()) {
    const std::optional<catalog::Entry> table = catalog::find_entry_by_id(call.catalog(), caller.scope.table_id);
    if (table && table->name.bucket == bucket.name && catalog::find_owner(call.catalog(), bucket.name, table->prefix))
      return;
  }
  catalog::Visibility(call.catalog(), caller).require(bucket.resource());
}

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

}  // namespace nilas::api::s3
