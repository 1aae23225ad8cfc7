#include "api/s3/copy_source.h"

#include "api/xml.h"
#include "catalog/space.h"
#include "http/conditions.h"

namespace nilas::api::s3 {
namespace {

constexpr std::string_view source_header = "x-amz-copy-source";

/// What a GET of the source would have sent for the request's conditions and range.
RequestHead as_read(const RequestHead& copy) {
  RequestHead read;
  for (const auto& [name, value] : copy.headers) {
    if (name.starts_with(source_header) && name != source_header)
      read.headers.emplace_back(name.substr(source_header.size() + 1), value);
  }
  return read;
}

catalog::ShownObject find_source(const ObjectCall& call) {
  std::string_view named = call.request().header(source_header).value_or("");
  if (named.ends_with("?versionId=null")) named = named.substr(0, named.rfind('?'));
  if (named.contains('?'))
    fail(ErrorKind::unsupported, "Objects have no versions, so {} cannot name one", source_header);
  const std::string path = percent_decode(named.substr(named.starts_with('/') ? 1 : 0));
  const std::size_t slash = path.find('/');
  if (slash == std::string::npos || slash + 1 == path.size()) refuse("{} must be BUCKET/KEY", source_header);

  Exchange reading = call.exchange;
  const ObjectCall source{reading, call.transfer, path.substr(0, slash), path.substr(slash + 1)};
  check_key(source.key);
  std::optional<catalog::ShownObject> shown =
      source.locate(source.key, access::Privilege::select).and_then([&](const catalog::ObjectAddress& address) {
        return catalog::find_shown(call.catalog(), reading.caller, address);
      });
  if (!shown) fail_no_such_key(source.key);
  if (http::is_not_modified(as_read(call.request()), {shown->object.content.etag, shown->object.created_ms})) {
    fail(ErrorKind::precondition_failed, "A condition on the source of the copy does not hold");
  }
  return std::move(*shown);
}

}  // namespace

bool is_copy(const RequestHead& request) {
  return request.header(source_header).has_value();
}

http::Response copy_result(const char* root_name, std::string_view etag) {
  const XmlReply reply(root_name, xml_namespace);
  reply.add("LastModified", iso_time(now_ms()));
  reply.add("ETag", quoted_etag(etag));
  return reply.response();
}

CopySource::CopySource(const ObjectCall& call) : call_(call), shown_(find_source(call)) {}

void CopySource::read(storage::ByteRange range, const std::function<void(std::string_view)>& take) const {
  if (shown_.bytes) {
    take(std::string_view(*shown_.bytes).substr(range.offset, range.length));
    return;
  }
  storage::ContentReader reader(call_.catalog().objects, object().key, object().content, range);
  for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) take(piece);
}

std::string CopySource::read_all(std::size_t limit_bytes) const {
  if (std::cmp_greater(object().content.size, limit_bytes))
    fail(ErrorKind::too_large, "The source can have {} bytes at most", limit_bytes);
  std::string bytes;
  read({0, object().content.size}, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

storage::StagedContent CopySource::stage_whole() const {
  if (shown_.bytes) return stage({0, object().content.size});
  return {call_.catalog().objects.stage_copy(object().key), object().content};
}

storage::StagedContent CopySource::stage_range() const {
  const RequestHead request = as_read(call_.request());
  const std::optional<http::Range> range = http::requested_range(request, {}, object().content.size);
  if (!range && request.header("range")) refuse("{}-range must be like bytes=0-1023", source_header);
  return stage(range ? storage::ByteRange{range->first, range->length} : storage::ByteRange{0, object().content.size});
}

storage::StagedContent CopySource::stage(storage::ByteRange range) const {
  if (range.length > limits::put_bytes)
    fail(ErrorKind::too_large, "A part can have {} bytes at most", limits::put_bytes);
  catalog::require_room_for_file(call_.catalog(), range.length);
  storage::ContentWriter writer(call_.catalog().objects);
  Hasher md5(Algorithm::md5);
  read(range, [&](std::string_view piece) {
    writer.append(piece);
    md5.update(piece);
  });
  return std::move(writer).finish(to_hex(md5.finish()));
}

}  // namespace nilas::api::s3
