#include "access/token.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::size_t mac_bytes = 32;
constexpr std::string_view session_key_prefix = "NILTEMP";

}  // namespace

std::string make_token(const MasterKey& master, CredentialKind kind, const Scope& scope, std::string_view key_secret) {
  const std::string claim =
      fmt::format("{} {} {} {}", scope.key_id, scope.expires_ms.value_or(0), scope.table_id, scope.role_id);
  const std::string_view purpose = kind == CredentialKind::bearer ? "bearer token" : "session token";
  return to_base64(master.derive(purpose, fmt::format("{} {}", claim, key_secret)) + claim);
}

SessionCredentials make_session(const MasterKey& master, const Scope& scope, std::string_view key_secret) {
  std::string token = make_token(master, CredentialKind::session, scope, key_secret);
  return {.key_id = std::string(session_key_prefix) + to_hex(master.derive("session key", token)).substr(0, 16),
          .secret = to_hex(master.derive("session secret", token)).substr(0, 40),
          .token = std::move(token),
          .expires_ms = scope.expires_ms.value_or(0)};
}

Scope claimed_scope(std::string_view token) {
  const std::string bytes = from_base64(token).value_or("");
  const auto fields = split(std::string_view(bytes).substr(std::min(mac_bytes, bytes.size())), ' ');
  if (fields.size() != 4) fail(ErrorKind::unauthenticated, "The token is not one that this server gave out");
  return {.key_id = std::string(fields[0]),
          .expires_ms = parse_integer(fields[1]).value_or(0),
          .table_id = std::string(fields[2]),
          .role_id = std::string(fields[3])};
}

bool is_session_key(std::string_view key_id) {
  return key_id.starts_with(session_key_prefix);
}

}  // namespace nilas::access
