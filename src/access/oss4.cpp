#include "access/oss4.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::string_view oss_algorithm = "OSS4-HMAC-SHA256";

std::string canonical_query(const RequestHead& request) {
  Parameters encoded;
  for (const auto& [name, value] : request.query) encoded.emplace_back(percent_encode(name), percent_encode(value));
  std::ranges::sort(encoded);
  std::vector<std::string> pairs;
  for (const auto& [name, value] : encoded) pairs.push_back(value.empty() ? name : fmt::format("{}={}", name, value));
  return join(pairs, "&");
}

std::string canonical_headers(const RequestHead& request, const Sigv4& claim) {
  const std::vector<std::string_view> additional = split(claim.signed_headers, ';');
  Headers headers = request.headers;
  std::ranges::sort(headers);
  std::string text;
  for (const auto& [name, value] : headers) {
    if (name.starts_with("x-oss-") || name == "content-type" || name == "content-md5" ||
        std::ranges::contains(additional, name)) {
      text += fmt::format("{}:{}\n", name, value);
    }
  }
  return text;
}

void check_body(const RequestHead& request, std::string_view payload, std::string_view body) {
  const std::optional<std::string_view> md5 = request.header("content-md5");
  if ((md5 && md5 != to_base64(digest(Algorithm::md5, body))) ||
      (payload != unsigned_payload && payload != sha256_hex(body))) {
    fail(ErrorKind::bad_digest, "The body does not match its Content-MD5 or x-oss-content-sha256 header");
  }
}

}  // namespace

std::optional<Sigv4> parse_oss4(const RequestHead& request) {
  const std::string_view header = request.header("authorization").value_or("");
  if (!header.starts_with(oss_algorithm)) return std::nullopt;
  Parameters fields;
  for (const std::string_view field : split(header.substr(oss_algorithm.size()), ',')) {
    fields.emplace_back(trim(field.substr(0, field.find('='))), trim(field.substr(field.find('=') + 1)));
  }
  const std::string_view credential = find_parameter(fields, "Credential").value_or("");
  const std::vector<std::string_view> parts = split(credential, '/');
  const std::string_view timestamp = request.header("x-oss-date").value_or("");
  if (parts.size() != 5 || parts[4] != "aliyun_v4_request" || parts[1] != timestamp.substr(0, 8)) {
    fail(ErrorKind::unauthenticated,
         "The request's signature is malformed: its credential must be KEY/DATE/REGION/osstables/aliyun_v4_request, "
         "with the date of x-oss-date");
  }
  return Sigv4{.key_id = std::string(parts[0]),
               .session_token = std::string(request.header("x-oss-security-token").value_or("")),
               .scope = std::string(credential.substr(parts[0].size() + 1)),
               .service = std::string(parts[3]),
               .timestamp = std::string(timestamp),
               .signed_headers = std::string(find_parameter(fields, "AdditionalHeaders").value_or("")),
               .signature = std::string(find_parameter(fields, "Signature").value_or(""))};
}

void verify_oss4(const RequestHead& request, const Sigv4& claim, std::string_view secret, std::string_view bucket_arn,
                 std::string_view body) {
  check_signing_time(claim.timestamp);
  const std::vector<std::string_view> scope = split(claim.scope, '/');
  std::string key = "aliyun_v4" + std::string(secret);
  for (const std::string_view part : scope) key = hmac_sha256(key, part);

  const std::string resource =
      bucket_arn.empty() ? fmt::format("acs:osstables:{}::bucket/", scope.at(1)) : std::string(bucket_arn);
  const std::string_view payload = request.header("x-oss-content-sha256").value_or(unsigned_payload);
  const std::string canonical = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}", request.method, percent_encode_path('/' + resource + percent_decode(request.path)),
      canonical_query(request), canonical_headers(request, claim), claim.signed_headers, payload);
  const std::string text =
      fmt::format("{}\n{}\n{}\n{}", oss_algorithm, claim.timestamp, claim.scope, sha256_hex(canonical));
  if (!secrets_equal(to_hex(hmac_sha256(key, text)), claim.signature)) {
    fail(ErrorKind::bad_signature,
         "The signature does not match. Check the secret of access key {}, and that no proxy changes the request's "
         "path or its x-oss- headers.",
         claim.key_id);
  }
  check_body(request, payload, body);
}

}  // namespace nilas::access
