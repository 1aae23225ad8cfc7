#include "api/s3/copy_source.h"
#include "api/s3/payload.h"
#include "api/s3/version_commit.h"
#include "api/s3/write_headers.h"
#include "base/text.h"
#include "catalog/warehouse/keys.h"

namespace nilas::api::s3 {

namespace {

http::Response copy_object(ObjectCall& call, const catalog::ObjectAddress& address) {
  const CopySource source(call);
  const bool replaces = equals_ignoring_case(call.request().header("x-amz-metadata-directive").value_or(""), "REPLACE");
  call.exchange.action = "CopyObject";
  std::string etag = source.object().content.etag;
  if (is_version_key(call, address)) {
    commit_version(call, source.read_all(limits::metadata_bytes));
  } else {
    etag = catalog::write_key(call.catalog(), call.exchange.audited(), address, source.stage_whole(),
                              replaces ? headers_to_keep(call.request()) : source.object().headers,
                              write_condition(call.request()))
               .content.etag;
  }
  return copy_result("CopyObjectResult", etag);
}

}  // namespace

http::Response put_object(ObjectCall& call) {
  const catalog::ObjectAddress address = call.writable_address();
  refuse_unserved_features(call.request(), address);
  if (is_copy(call.request())) return copy_object(call, address);
  StringMap headers = headers_to_keep(call.request());
  const bool commits = is_version_key(call, address);
  Payload payload(call, commits ? limits::json_body_bytes : limits::put_bytes);
  http::Response response;
  if (commits) {
    std::string bytes = payload.read_all();
    response.set("ETag", quoted_etag(to_hex(digest(Algorithm::md5, bytes))));
    commit_version(call, std::move(bytes));
  } else {
    storage::StagedContent staged = payload.stage(call.catalog().objects, address.target());
    headers.insert(payload.checksums().begin(), payload.checksums().end());
    const catalog::Object stored = catalog::write_key(call.catalog(), call.exchange.audited(), address,
                                                      std::move(staged), headers, write_condition(call.request()));
    response.set("ETag", quoted_etag(stored.content.etag));
  }
  for (const auto& [name, value] : payload.checksums()) response.set(name, value);
  return response;
}

}  // namespace nilas::api::s3
