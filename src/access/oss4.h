#pragma once

#include "access/sigv4.h"

/// OSS4-HMAC-SHA256 in the Authorization header, as Alibaba's SDKs compute it for OSS Tables.
namespace nilas::access {

/// It claims what SigV4 does; `signed_headers` are its AdditionalHeaders. Nothing when the request is not signed this
/// way. Throws `unauthenticated` when the claim is malformed.
std::optional<Sigv4> parse_oss4(const RequestHead& request);

/// `bucket_arn` is the one that the request names, else empty. The signature covers the body only through its
/// Content-MD5, which is checked too. Throws `clock_skew`, `bad_signature` or `bad_digest`.
void verify_oss4(const RequestHead& request, const Sigv4& claim, std::string_view secret, std::string_view bucket_arn,
                 std::string_view body);

}  // namespace nilas::access
