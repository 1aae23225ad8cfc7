#include "api/s3/payload.h"
#include "api/s3/write_headers.h"

namespace nilas::api::s3 {

http::Response put_object(ObjectCall& call) {
  const catalog::ObjectAddress address = call.writable_address();
  refuse_unserved_features(call.request());
  StringMap headers = headers_to_keep(call.request());
  Payload payload(call, limits::put_bytes);
  storage::StagedContent staged = payload.stage(call.catalog().objects);
  headers.insert(payload.checksums().begin(), payload.checksums().end());

  http::Response response;
  for (const auto& [name, value] : payload.checksums()) response.set(name, value);
  // File system layers mark a folder with an empty object, and fail if they cannot. Nothing needs it.
  if (call.key.ends_with('/') && staged.content.size == 0) {
    response.set("ETag", quoted_etag(staged.content.etag));
    return response;
  }
  const catalog::Object stored =
      catalog::put_object(call.catalog(), address, std::move(staged), headers, write_condition(call.request()));
  response.set("ETag", quoted_etag(stored.content.etag));
  return response;
}

}  // namespace nilas::api::s3
