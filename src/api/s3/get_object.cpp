#include <algorithm>

#include <fmt/format.h>

#include "api/metrics.h"
#include "api/s3/checksums.h"
#include "api/s3/object_call.h"
#include "base/log.h"
#include "base/text.h"
#include "catalog/warehouse/keys.h"
#include "catalog/warehouse/versions.h"
#include "http/conditions.h"
#include "maintenance/compaction/traffic.h"

namespace nilas::api::s3 {
namespace {

/// A checksum of the whole would fail a client's check of a range.
void describe(const http::Request& request, const catalog::Object& object, bool whole, http::Response& response) {
  StringMap headers = object.headers;
  if (!whole || !equals_ignoring_case(request.header("x-amz-checksum-mode").value_or(""), "enabled")) {
    std::erase_if(headers, [](const auto& header) { return is_checksum_header(header.first); });
  } else {
    if (std::ranges::none_of(headers, [](const auto& header) { return is_checksum_header(header.first); })) {
      headers.emplace("x-amz-checksum-crc64nvme", to_base64(object.content.crc64));
    }
    headers.emplace("x-amz-checksum-type", "FULL_OBJECT");
  }
  headers.emplace("content-type", "application/octet-stream");
  for (const std::string_view name : content_headers) {
    if (const auto wanted = request.parameter(fmt::format("response-{}", name))) headers[std::string(name)] = *wanted;
  }
  for (const auto& [name, value] : headers) response.set(name, value);
  response.set("Accept-Ranges", "bytes");
  // A browser that is sent here must not run a stored page as this server's.
  response.set("Content-Security-Policy", "sandbox");
}

/// Reads the first piece before the status is sent, so that damage there, and so in any small file, is a plain error.
void attach_body(const ObjectCall& call, storage::ObjectKey key, storage::Content content, http::Range range,
                 http::Response& response) {
  const auto reader = std::make_shared<storage::ContentReader>(
      call.catalog().objects, std::move(key), std::move(content), storage::ByteRange{range.first, range.length});
  response.stream = [reader, first = reader->next(), &metrics = call.exchange.services.metrics] mutable {
    try {
      return first.empty() ? reader->next() : std::exchange(first, {});
    } catch (const Error& error) {
      metrics.count_damaged_read();
      log::at(log::Level::error, "The reply was cut off: {}", error.what());
      throw;
    }
  };
}

bool is_hint_writers_look(const ObjectCall& call, const catalog::ObjectAddress& address) {
  return address.path == catalog::version_hint_path && call.request().method == "HEAD" &&
         catalog::take_hint_deletion(call.catalog(), address.owner, call.exchange.client());
}

}  // namespace

http::Response get_object(ObjectCall& call) {
  const http::Request& request = call.request();
  const std::optional<catalog::ObjectAddress> address = call.locate(call.key, access::Privilege::select);
  std::optional<catalog::ShownObject> shown =
      address ? catalog::find_shown(call.catalog(), call.exchange.caller, *address) : std::nullopt;
  if (!address || !shown || call.key == address->owner.prefix || is_hint_writers_look(call, *address))
    fail_no_such_key(call.key);
  catalog::Object& object = shown->object;
  if (request.parameter("partNumber").value_or("1") != "1") fail(ErrorKind::bad_range, "A stored object has one part");

  if (catalog::shown_version(address->path)) call.exchange.services.traffic.note_load(address->owner);
  call.exchange.services.traffic.note_read(address->owner, address->path, call.exchange.caller, call.exchange.client());
  const std::int64_t size = object.content.size;
  const http::Version version{object.content.etag, object.created_ms};
  http::Response response;
  response.set("ETag", quoted_etag(version.etag));
  response.set("Last-Modified", http_time(version.modified_ms));
  if (http::is_not_modified(request, version)) {
    response.status = 304;
    return response;
  }
  const std::optional<http::Range> part = http::requested_range(request, version, size);
  const http::Range range = part.value_or(http::Range{0, size});
  if (part) {
    response.status = 206;
    response.set("Content-Range", fmt::format("bytes {}-{}/{}", range.first, range.first + range.length - 1, size));
  }
  response.length = range.length;
  describe(request, object, !part, response);
  if (request.method != "GET") return response;
  if (shown->bytes) {
    response.append(shown->bytes->substr(range.first, range.length));
  } else {
    attach_body(call, std::move(object.key), std::move(object.content), range, response);
  }
  return response;
}

}  // namespace nilas::api::s3
