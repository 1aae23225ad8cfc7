#include "api/s3/checksums.h"
#include "api/s3/copy_source.h"
#include "api/s3/payload.h"
#include "api/s3/write_headers.h"
#include "api/xml.h"
#include "base/text.h"
#include "catalog/uploads.h"

namespace nilas::api::s3 {
namespace {

constexpr std::int64_t parts_per_page = 1000;

catalog::Upload open_upload(const ObjectCall& call) {
  std::optional<catalog::Upload> upload =
      catalog::find_upload(call.catalog(), call.writable_address(), call.request().parameter("uploadId").value_or(""));
  if (!upload) catalog::fail_no_such_upload();
  return std::move(*upload);
}

std::int64_t number_parameter(const ObjectCall& call, std::string_view name, std::int64_t least,
                              std::string_view fallback) {
  const std::int64_t number = parse_integer(call.request().parameter(name).value_or(fallback)).value_or(-1);
  if (number < least) refuse("The parameter {} must be a whole number from {} up", name, least);
  return number;
}

XmlReply upload_reply(const char* root_name, const ObjectCall& call, const catalog::Upload& upload) {
  XmlReply reply(root_name, xml_namespace);
  reply.add("Bucket", call.bucket);
  reply.add("Key", call.key);
  reply.add("UploadId", upload.id);
  return reply;
}

}  // namespace

http::Response create_multipart_upload(ObjectCall& call) {
  const catalog::ObjectAddress address = call.writable_address();
  refuse_unserved_features(call.request(), address);
  const std::optional<std::string_view> algorithm = call.request().header("x-amz-checksum-algorithm");
  if (algorithm) algorithm_of("x-amz-checksum-" + to_lower(*algorithm));
  const catalog::Upload upload = catalog::create_upload(call.catalog(), address, headers_to_keep(call.request()));
  http::Response response = upload_reply("InitiateMultipartUploadResult", call, upload).response();
  if (algorithm) response.set("x-amz-checksum-algorithm", *algorithm);
  return response;
}

http::Response upload_part(ObjectCall& call) {
  const catalog::Upload upload = open_upload(call);
  refuse_unserved_features(call.request(), upload.address);
  const std::int64_t number = number_parameter(call, "partNumber", 1, "");
  if (number > limits::parts) refuse("An upload can have {} parts at most", limits::parts);
  if (is_copy(call.request())) {
    storage::StagedContent copied = CopySource(call).stage_range();
    const std::string etag = copied.content.etag;
    catalog::put_part(call.catalog(), upload, number, std::move(copied), {});
    return copy_result("CopyPartResult", etag);
  }
  Payload payload(call, limits::put_bytes);
  const storage::ObjectKey key = catalog::new_part_key();
  storage::StagedContent staged = payload.stage(call.catalog().objects, key);

  http::Response response;
  response.set("ETag", quoted_etag(staged.content.etag));
  for (const auto& [name, value] : payload.checksums()) response.set(name, value);
  catalog::put_part(call.catalog(), upload, number, std::move(staged), payload.checksums(), key);
  return response;
}

http::Response list_parts(ObjectCall& call) {
  const catalog::Upload upload = open_upload(call);
  const std::int64_t marker = number_parameter(call, "part-number-marker", 0, "0");
  const std::int64_t most = std::min(number_parameter(call, "max-parts", 1, "1000"), parts_per_page);
  std::vector<catalog::Part> parts = catalog::list_parts(call.catalog(), upload.id);
  std::erase_if(parts, [&](const catalog::Part& part) { return part.number <= marker; });

  const XmlReply reply = upload_reply("ListPartsResult", call, upload);
  reply.add("MaxParts", std::to_string(most));
  reply.add("IsTruncated", std::ssize(parts) > most ? "true" : "false");
  parts.resize(std::min(std::ssize(parts), most));
  if (!parts.empty()) reply.add("NextPartNumberMarker", std::to_string(parts.back().number));
  for (const catalog::Part& part : parts) {
    const pugi::xml_node item = reply.root().append_child("Part");
    add_element(item, "PartNumber", std::to_string(part.number));
    add_element(item, "LastModified", iso_time(part.created_ms));
    add_element(item, "ETag", quoted_etag(part.content.etag));
    add_element(item, "Size", std::to_string(part.content.size));
    for (const ChecksumKind& kind : checksum_kinds) {
      if (const auto found = part.checksums.find(kind.header); found != part.checksums.end())
        add_element(item, kind.element, found->second);
    }
  }
  return reply.response();
}

http::Response abort_multipart_upload(ObjectCall& call) {
  catalog::abort_upload(call.catalog(), open_upload(call).id);
  return {.status = 204};
}

}  // namespace nilas::api::s3
