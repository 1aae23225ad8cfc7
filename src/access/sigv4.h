#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/request_head.h"

/// AWS Signature Version 4, as the clients compute it. Nothing here knows of users or keys.
namespace nilas::access {

inline constexpr std::string_view unsigned_payload = "UNSIGNED-PAYLOAD";

/// What a request claims about its signature.
struct Sigv4 {
  std::string key_id;
  std::string session_token;
  /// DATE/REGION/SERVICE/aws4_request, exactly as sent.
  std::string scope;
  std::string service;
  std::string timestamp;
  std::string signed_headers;
  std::string signature;
  /// Set when the signature is in the query string.
  std::optional<std::int64_t> presigned_seconds;
};

/// Nothing when the request is not signed this way. Throws `unauthenticated` when the claim is malformed.
std::optional<Sigv4> parse_sigv4(const RequestHead& request);

/// Throws `clock_skew` when a request signed at `timestamp` is not from about now.
void check_signing_time(std::string_view timestamp);

/// Checks the signatures that follow a request's own in an aws-chunked body. Each throws `bad_signature`.
class ChunkSignatures {
 public:
  ChunkSignatures(const Sigv4& claim, std::string signing_key);

  void check_chunk(std::string_view chunk_sha256, std::string_view signature);
  /// `trailers` is each as NAME:VALUE and a line feed.
  void check_trailers(std::string_view trailers, std::string_view signature);

 private:
  void check(std::string_view kind, std::string_view hashes, std::string_view signature);

  std::string signing_key_;
  std::string context_;
  std::string previous_;
};

/// Throws `clock_skew`, `expired_token` or `bad_signature`. `payload` is the canonical request's last line.
ChunkSignatures verify_sigv4(const RequestHead& request, const Sigv4& claim, std::string_view secret,
                             std::string_view payload);

}  // namespace nilas::access
