#include "api/s3/object_call.h"
#include "api/xml.h"
#include "base/text.h"
#include "catalog/warehouse/listing.h"
#include "catalog/warehouse/loose_files.h"
#include "catalog/warehouse/paths.h"

namespace nilas::api::s3 {
namespace {

catalog::KeyQuery query_of(const http::Request& request) {
  const auto text = [&](std::string_view name) {
    std::string value(request.parameter(name).value_or(""));
    check_key(value);
    return value;
  };
  catalog::KeyQuery query{text("prefix"), text("delimiter"),
                          text(request.parameter("list-type") ? "start-after" : "marker")};
  if (const auto token = request.parameter("continuation-token"); token && !token->empty()) {
    query.after = from_hex(*token).value_or("");
    if (query.after.empty()) refuse("The continuation token is not one that this server gave");
  }
  const std::int64_t wanted = request.parameter("max-keys")
                                  .transform([](std::string_view number) { return parse_integer(number).value_or(-1); })
                                  .value_or(query.limit);
  if (wanted < 0) refuse("The parameter max-keys must be a whole number from 0 up");
  query.limit = std::min(wanted, query.limit);
  return query;
}

catalog::KeyPage find_keys(const ObjectCall& call, const catalog::KeyQuery& query) {
  const std::optional<catalog::ObjectAddress> address = call.locate(query.prefix, access::Privilege::select);
  if (const std::optional<catalog::Entry> loose_owner = catalog::find_loose_owner(call.catalog(), call.bucket)) {
    if (!address || address->owner.state == catalog::EntryState::loose) require_visible_bucket(call);
    return query.limit == 0 ? catalog::KeyPage{}
                            : catalog::list_keys(call.catalog(), call.exchange.caller, *loose_owner, query);
  }
  // The caller may be told that nothing starts with the prefix, when nothing does.
  if (address ? !catalog::has_objects_under(call.catalog(), *address) : query.prefix.contains('/')) return {};
  fail(ErrorKind::forbidden,
       "A table bucket cannot be listed: Iceberg finds a table's files through its metadata. If io-impl is "
       "HadoopFileIO, set it to org.apache.iceberg.aws.s3.S3FileIO.");
}

}  // namespace

http::Response list_objects(ObjectCall& call) {
  const http::Request& request = call.request();
  const catalog::KeyQuery query = query_of(request);
  catalog::KeyPage page = find_keys(call, query);
  // A FileSystem catalog takes a warehouse without a folder for an error, and not for one without databases.
  if (page.items.empty() && query.prefix == catalog::warehouse_folder && query.after.empty() && is_hadoop(request) &&
      catalog::find_loose_owner(call.catalog(), call.bucket))
    page.items.emplace(query.prefix, catalog::ListedKey{});

  const bool url_encoded = request.parameter("encoding-type") == "url";
  const auto spell = [&](std::string_view key) { return url_encoded ? percent_encode_path(key) : std::string(key); };
  const XmlReply reply("ListBucketResult", xml_namespace);
  reply.add("Name", call.bucket);
  reply.add("Prefix", spell(query.prefix));
  if (!query.delimiter.empty()) reply.add("Delimiter", spell(query.delimiter));
  if (url_encoded) reply.add("EncodingType", "url");
  reply.add("KeyCount", std::to_string(page.items.size()));
  reply.add("MaxKeys", std::to_string(query.limit));
  reply.add("IsTruncated", page.more ? "true" : "false");
  if (const auto marker = request.parameter("marker")) reply.add("Marker", spell(*marker));
  if (const auto after = request.parameter("start-after")) reply.add("StartAfter", spell(*after));
  if (const auto token = request.parameter("continuation-token")) reply.add("ContinuationToken", *token);
  if (page.more) {
    const std::string& last = page.items.rbegin()->first;
    request.parameter("list-type") ? reply.add("NextContinuationToken", to_hex(last))
                                   : reply.add("NextMarker", spell(last));
  }
  for (const auto& [key, object] : page.items) {
    if (!object) continue;
    const pugi::xml_node item = reply.root().append_child("Contents");
    add_element(item, "Key", spell(key));
    add_element(item, "LastModified", iso_time(object->created_ms));
    add_element(item, "ETag", quoted_etag(object->etag));
    add_element(item, "Size", std::to_string(object->size));
    add_element(item, "StorageClass", "STANDARD");
  }
  for (const auto& [key, object] : page.items) {
    if (!object) add_element(reply.root().append_child("CommonPrefixes"), "Prefix", spell(key));
  }
  return reply.response();
}

}  // namespace nilas::api::s3
