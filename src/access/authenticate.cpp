#include "access/authenticate.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "access/oss4.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace nilas::access {
namespace {

std::optional<std::string_view> credentials_of(const RequestHead& request, std::string_view scheme) {
  const std::string_view header = request.header("authorization").value_or("");
  if (!equals_ignoring_case(header.substr(0, scheme.size()), scheme)) return std::nullopt;
  return trim(header.substr(scheme.size()));
}

/// A credential that exists, before the request has shown that it holds it.
struct Credential {
  FoundKey found;
  CredentialKind kind;
  Scope scope;
  std::string secret;

  [[nodiscard]] Caller admit(Directory& directory) const { return directory.admit(found, kind, scope); }
};

Credential long_term_credential(Directory& directory, std::string_view key_id) {
  const FoundKey found = directory.find_key(key_id);
  // Only its start is repeated: people swap the id and the secret.
  if (!found.key)
    fail(ErrorKind::unknown_key, "Unknown access key '{}...'. Check AWS_ACCESS_KEY_ID.", key_id.substr(0, 4));
  return {found, CredentialKind::key, {.key_id = found.key->id}, found.key->secret};
}

Credential temporary_credential(Directory& directory, CredentialKind kind, std::string_view token) {
  Scope scope = claimed_scope(token);
  FoundKey found = directory.find_key(scope.key_id);
  if (!found.key || !secrets_equal(make_token(directory.master(), kind, scope, found.key->secret), token)) {
    fail(ErrorKind::unauthenticated, "The token is not valid, or the access key that it came from has been removed");
  }
  return {std::move(found), kind, std::move(scope), {}};
}

Credential signing_credential(Directory& directory, const Sigv4& claim) {
  if (!is_session_key(claim.key_id)) return long_term_credential(directory, claim.key_id);
  if (claim.session_token.empty()) {
    fail(ErrorKind::unauthenticated, "This is a temporary access key: set AWS_SESSION_TOKEN as well");
  }
  Credential credential = temporary_credential(directory, CredentialKind::session, claim.session_token);
  SessionCredentials session = make_session(directory.master(), credential.scope, credential.found.key->secret);
  if (session.key_id != claim.key_id) fail(ErrorKind::unauthenticated, "The session token is another access key's");
  credential.secret = std::move(session.secret);
  return credential;
}

void check_signing_name(const Sigv4& claim, std::span<const std::string_view> names) {
  if (std::ranges::any_of(names, [&](std::string_view name) { return equals_ignoring_case(name, claim.service); }))
    return;
  fail(ErrorKind::unauthenticated, "The signing name '{}' is not served at this address. Sign for {}{}.", claim.service,
       fmt::join(names, " or "), names.size() > 1 ? " (in Iceberg clients, rest.signing-name)" : "");
}

/// The canonical request's last line. Java sends the hash in base64 and PyIceberg leaves it out, but both sign it in
/// hex.
std::string payload_line(const RequestHead& request, std::string_view body) {
  const std::optional<std::string_view> declared = request.header("x-amz-content-sha256");
  if (declared == unsigned_payload) return std::string(unsigned_payload);
  const std::string hash = digest(Algorithm::sha256, body);
  std::string hex = to_hex(hash);
  if (declared && !equals_ignoring_case(*declared, hex) && declared != to_base64(hash)) {
    fail(ErrorKind::bad_digest, "The body does not match its x-amz-content-sha256 header");
  }
  return hex;
}

Caller admit_to_call(Directory& directory, const Credential& credential) {
  Caller caller = credential.admit(directory);
  if (!caller.scope.table_id.empty()) {
    fail(ErrorKind::forbidden, "This temporary credential is good only for reading and writing one table's files");
  }
  return caller;
}

std::shared_ptr<const OpenKey> key_of(Directory& directory, const Caller& caller) {
  return long_term_credential(directory, caller.scope.key_id).found.key;
}

}  // namespace

Caller authenticate_call(Directory& directory, const RequestHead& request,
                         std::span<const std::string_view> signing_names,
                         const std::function<std::string_view()>& body) {
  if (const auto token = credentials_of(request, "bearer ")) return authenticate_bearer(directory, *token);
  const std::optional<Sigv4> claim = parse_sigv4(request);
  if (!claim) {
    fail(ErrorKind::unauthenticated,
         "The request is not signed. Sign it with SigV4 (in Iceberg clients, rest.sigv4-enabled=true and "
         "rest.signing-name=s3tables), or use OAuth2 with credential=ACCESS_KEY_ID:SECRET.");
  }
  check_signing_name(*claim, signing_names);
  const Credential credential = signing_credential(directory, *claim);
  verify_sigv4(request, *claim, credential.secret, payload_line(request, body()));
  return admit_to_call(directory, credential);
}

Caller authenticate_oss4(Directory& directory, const RequestHead& request, const Sigv4& claim,
                         std::string_view bucket_arn, const std::function<std::string_view()>& body) {
  check_signing_name(claim, std::array<std::string_view, 1>{"osstables"});
  const Credential credential = signing_credential(directory, claim);
  verify_oss4(request, claim, credential.secret, bucket_arn, body());
  return admit_to_call(directory, credential);
}

Transfer authenticate_transfer(Directory& directory, const RequestHead& request) {
  const std::optional<Sigv4> claim = parse_sigv4(request);
  if (!claim) {
    fail(
        ErrorKind::unauthenticated,
        "The request is not signed with AWS Signature Version 4. To presign with boto3, set signature_version='s3v4'.");
  }
  check_signing_name(*claim, std::array<std::string_view, 1>{"s3"});
  const Credential credential = signing_credential(directory, *claim);
  const std::optional<std::string_view> declared = request.header("x-amz-content-sha256");
  // With no header, a signer can only have meant an empty body.
  std::string payload =
      claim->presigned_seconds ? std::string(unsigned_payload) : std::string(declared ? *declared : sha256_hex(""));
  ChunkSignatures chunk_signatures = verify_sigv4(request, *claim, credential.secret, payload);
  return {credential.admit(directory), std::move(payload), std::move(chunk_signatures)};
}

std::string basic_credentials(const RequestHead& request) {
  return credentials_of(request, "basic ").and_then(from_base64).value_or("");
}

Caller authenticate_secret(Directory& directory, std::string_view key_id, std::string_view secret) {
  const Credential credential = long_term_credential(directory, key_id);
  if (!secrets_equal(sha256_hex(secret), sha256_hex(credential.secret))) {
    fail(ErrorKind::bad_signature, "That is not the secret of access key {}", key_id);
  }
  return credential.admit(directory);
}

Caller authenticate_bearer(Directory& directory, std::string_view token) {
  return temporary_credential(directory, CredentialKind::bearer, token).admit(directory);
}

SessionCredentials issue_session(Directory& directory, const Caller& caller, Scope scope) {
  const std::shared_ptr<const OpenKey> key = key_of(directory, caller);
  scope.key_id = key->id;
  if (scope.role_id.empty()) scope.role_id = caller.scope.role_id;
  // A bearer token renews itself, so its own expiry bounds nothing.
  const std::optional<std::int64_t> session_end =
      caller.kind == CredentialKind::session ? caller.scope.expires_ms : std::nullopt;
  scope.expires_ms =
      std::min({scope.expires_ms.value_or(0), session_end.value_or(INT64_MAX), key->expires_ms.value_or(INT64_MAX)});
  return make_session(directory.master(), scope, key->secret);
}

std::string issue_bearer(Directory& directory, const Caller& caller, std::int64_t expires_ms) {
  invariant(caller.kind != CredentialKind::session);
  const std::shared_ptr<const OpenKey> key = key_of(directory, caller);
  return make_token(directory.master(), CredentialKind::bearer, {.key_id = key->id, .expires_ms = expires_ms},
                    key->secret);
}

std::string claimed_key(Directory& directory, const RequestHead& request) {
  try {
    const std::optional<Sigv4> claim = parse_sigv4(request).or_else([&] { return parse_oss4(request); });
    return claim ? signing_credential(directory, *claim).found.key->id : "";
  } catch (const Error&) {
    return "";
  }
}

}  // namespace nilas::access
