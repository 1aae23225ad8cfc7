#include "access/sigv4.h"

#include <algorithm>

#include <fmt/format.h>

#include "access/canonical_request.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";
constexpr std::string_view empty_sha256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

[[noreturn]] void malformed(std::string_view problem) {
  fail(ErrorKind::unauthenticated, "The request's signature is malformed: {}", problem);
}

void read_credential(std::string_view credential, Sigv4& claim) {
  const std::vector<std::string_view> parts = split(credential, '/');
  if (parts.size() != 5 || parts[4] != "aws4_request") {
    malformed("its credential must be KEY/DATE/REGION/SERVICE/aws4_request");
  }
  claim.key_id = parts[0];
  claim.scope = credential.substr(parts[0].size() + 1);
  claim.service = parts[3];
}

Sigv4 from_header(const RequestHead& request, std::string_view fields) {
  Sigv4 claim;
  for (std::string_view field : split(fields, ',')) {
    field = trim(field);
    const std::string_view name = field.substr(0, field.find('='));
    const std::string_view value = field.substr(field.find('=') + 1);
    if (name == "Credential") read_credential(value, claim);
    if (name == "SignedHeaders") claim.signed_headers = value;
    if (name == "Signature") claim.signature = value;
  }
  claim.session_token = request.header("x-amz-security-token").value_or("");
  const auto date = request.header("date").and_then(parse_http_time).transform(compact_time);
  claim.timestamp = request.header("x-amz-date").value_or(date.value_or(""));
  return claim;
}

Sigv4 from_query(const RequestHead& request) {
  const auto parameter = [&](std::string_view name) { return request.parameter(name).value_or(""); };
  Sigv4 claim;
  read_credential(parameter("X-Amz-Credential"), claim);
  claim.session_token = parameter("X-Amz-Security-Token");
  claim.timestamp = parameter("X-Amz-Date");
  claim.signed_headers = parameter("X-Amz-SignedHeaders");
  claim.signature = parameter("X-Amz-Signature");
  claim.presigned_seconds = parse_integer(parameter("X-Amz-Expires")).value_or(-1);
  if (claim.presigned_seconds < 0 || claim.presigned_seconds > limits::presigned_seconds) {
    malformed(fmt::format("X-Amz-Expires must be from 0 to {} seconds", limits::presigned_seconds));
  }
  return claim;
}

std::int64_t signing_time(std::string_view timestamp) {
  const std::optional<std::int64_t> time = parse_compact_time(timestamp);
  if (!time) malformed("it needs a date in the form 20270102T144523Z");
  return *time;
}

void check_time(const Sigv4& claim) {
  const std::int64_t age_ms = now_ms() - signing_time(claim.timestamp);
  if (claim.scope.substr(0, claim.scope.find('/')) != claim.timestamp.substr(0, 8)) {
    malformed("the date in its credential is not the request's date");
  }
  if (!claim.presigned_seconds || age_ms < 0) {
    check_signing_time(claim.timestamp);
  } else if (age_ms > *claim.presigned_seconds * second_ms) {
    fail(ErrorKind::expired_token, "The presigned address has expired");
  }
}

std::string signing_key(std::string_view secret, std::string_view scope) {
  // A thread serves one connection, whose requests mostly share these.
  thread_local std::string last_secret;
  thread_local std::string last_scope;
  thread_local std::string key;
  if (scope == last_scope && secrets_equal(secret, last_secret)) return key;
  std::string derived = "AWS4" + std::string(secret);
  for (const std::string_view part : split(scope, '/')) derived = hmac_sha256(derived, part);
  last_secret = secret;
  last_scope = scope;
  return key = std::move(derived);
}

}  // namespace

std::optional<Sigv4> parse_sigv4(const RequestHead& request) {
  const std::string_view header = request.header("authorization").value_or("");
  const bool in_header = header.starts_with(algorithm);
  if (!in_header && request.parameter("X-Amz-Algorithm") != algorithm) return std::nullopt;
  Sigv4 claim = in_header ? from_header(request, header.substr(algorithm.size())) : from_query(request);
  if (claim.scope.empty() || claim.signature.empty()) malformed("it needs a Credential and a Signature");
  std::vector<std::string_view> covered = split(claim.signed_headers, ';');
  if (!std::ranges::contains(covered, "host")) malformed("it must cover the Host header");
  // Else a small request could have one large header hashed thousands of times.
  std::ranges::sort(covered);
  if (std::ranges::adjacent_find(covered) != covered.end()) malformed("it names a signed header twice");
  return claim;
}

void check_signing_time(std::string_view timestamp) {
  const std::int64_t now = now_ms();
  if (std::abs(now - signing_time(timestamp)) <= limits::clock_skew_seconds * second_ms) return;
  fail(ErrorKind::clock_skew,
       "Clock skew: the request was signed at {} and the server's time is {}. They may differ by {} minutes at most; "
       "set the client's clock.",
       timestamp, compact_time(now), limits::clock_skew_seconds / 60);
}

ChunkSignatures verify_sigv4(const RequestHead& request, const Sigv4& claim, std::string_view secret,
                             std::string_view payload) {
  check_time(claim);
  std::string key = signing_key(secret, claim.scope);
  const bool matches = any_canonical_request(request, claim, payload, [&](std::string_view canonical) {
    const std::string text =
        fmt::format("{}\n{}\n{}\n{}", algorithm, claim.timestamp, claim.scope, sha256_hex(canonical));
    return secrets_equal(to_hex(hmac_sha256(key, text)), claim.signature);
  });
  if (!matches) {
    fail(ErrorKind::bad_signature,
         "The signature does not match. Check the secret of access key {}, and that no proxy changes the request's "
         "path, body or signed headers (the Host header arrived as '{}').",
         claim.key_id, request.header("host").value_or(""));
  }
  return {claim, std::move(key)};
}

ChunkSignatures::ChunkSignatures(const Sigv4& claim, std::string signing_key)
    : signing_key_(std::move(signing_key)),
      context_(claim.timestamp + '\n' + claim.scope),
      previous_(claim.signature) {}

void ChunkSignatures::check_chunk(std::string_view chunk_sha256, std::string_view signature) {
  check("PAYLOAD", fmt::format("{}\n{}", empty_sha256, to_hex(chunk_sha256)), signature);
}

void ChunkSignatures::check_trailers(std::string_view trailers, std::string_view signature) {
  check("TRAILER", sha256_hex(trailers), signature);
}

void ChunkSignatures::check(std::string_view kind, std::string_view hashes, std::string_view signature) {
  previous_ =
      to_hex(hmac_sha256(signing_key_, fmt::format("{}-{}\n{}\n{}\n{}", algorithm, kind, context_, previous_, hashes)));
  if (!secrets_equal(previous_, signature)) {
    fail(ErrorKind::bad_signature, "The signature of a chunk or trailer of the body does not match");
  }
}

}  // namespace nilas::access
