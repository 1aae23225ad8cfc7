#pragma once

#include <functional>
#include <span>

#include "access/directory.h"
#include "access/sigv4.h"
#include "access/token.h"

/// Proves who sent a request. A refusal says what was wrong, and holds no secret.
namespace nilas::access {

/// For a call with a small body: SigV4 under one of `signing_names`, or a bearer token.
/// `body` is called at most once, and only for a known key.
Caller authenticate_call(Directory& directory, const RequestHead& request,
                         std::span<const std::string_view> signing_names,
                         const std::function<std::string_view()>& body);

/// The same for a `claim` of `parse_oss4`. `bucket_arn` is as for `verify_oss4`.
Caller authenticate_oss4(Directory& directory, const RequestHead& request, const Sigv4& claim,
                         std::string_view bucket_arn, const std::function<std::string_view()>& body);

struct Transfer {
  Caller caller;
  /// What the signature says of the body: its SHA-256 in hex, or one of S3's special values. It is not checked yet.
  std::string payload;
  ChunkSignatures chunk_signatures;
};

/// For the data plane.
Transfer authenticate_transfer(Directory& directory, const RequestHead& request);

/// NAME:PASSWORD from basic authentication; empty when there is none.
std::string basic_credentials(const RequestHead& request);
Caller authenticate_secret(Directory& directory, std::string_view key_id, std::string_view secret);
Caller authenticate_bearer(Directory& directory, std::string_view token);

/// Temporary credentials for `caller`. They end with the caller's key, and with its session if it has one.
SessionCredentials issue_session(Directory& directory, const Caller& caller, Scope scope);
std::string issue_bearer(Directory& directory, const Caller& caller, std::int64_t expires_ms);

/// The access key that a request names, proved or not, for the audit log. Empty unless there is such a key.
std::string claimed_key(Directory& directory, const RequestHead& request);

}  // namespace nilas::access
