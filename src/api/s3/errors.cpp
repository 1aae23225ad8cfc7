#include "api/s3/errors.h"

namespace nilas::api::s3 {
namespace {

int status_of(ErrorKind kind) {
  if (kind == ErrorKind::too_large) return 400;
  const int status = http::status_of(kind);
  return status == 401 ? 403 : status;
}

}  // namespace

std::string_view error_code(ErrorKind kind) {
  using enum ErrorKind;
  switch (kind) {
    case invalid: return "InvalidRequest";
    case too_large: return "EntityTooLarge";
    case unsupported: return "NotImplemented";
    case method_not_allowed: return "MethodNotAllowed";
    case unauthenticated:
    case forbidden: return "AccessDenied";
    case unknown_key: return "InvalidAccessKeyId";
    case bad_signature: return "SignatureDoesNotMatch";
    case clock_skew: return "RequestTimeTooSkewed";
    case expired_token: return "ExpiredToken";
    case no_such_bucket: return "NoSuchBucket";
    case no_such_object: return "NoSuchKey";
    case no_such_upload: return "NoSuchUpload";
    case not_empty: return "NamespaceNotEmpty";
    case already_exists: return "ObjectAlreadyExists";
    case bad_digest: return "BadDigest";
    case incomplete_body: return "IncompleteBody";
    case timed_out: return "RequestTimeout";
    case precondition_failed: return "PreconditionFailed";
    case bad_range: return "InvalidRange";
    case bad_part: return "InvalidPart";
    case bad_part_order: return "InvalidPartOrder";
    case part_too_small: return "EntityTooSmall";
    case overloaded: return "SlowDown";
    case disk_full: return "InsufficientStorage";
    default: return status_of(kind) < 500 ? "InvalidRequest" : "InternalError";
  }
}

XmlReply error_document(const Error& error, std::string_view request_id) {
  XmlReply reply("Error");
  reply.add("Code", error_code(error.kind()));
  reply.add("Message", error.what());
  reply.add("RequestId", request_id);
  return reply;
}

http::Response error_response(const Exchange& exchange, const Error& error) {
  http::Response response = error_document(error, exchange.id).response(status_of(error.kind()));
  if (exchange.request.method == "HEAD") {
    response.set("x-amz-error-code", error_code(error.kind()));
    response.set("x-amz-error-message", error.what());
  }
  return response;
}

}  // namespace nilas::api::s3
