#pragma once

#include <string>

#include "access/caller.h"
#include "access/master_key.h"

/// Temporary credentials. Nothing is stored for one: it is its scope, signed under the master key together with the
/// secret of the key that it comes from, so it ends when that key does.
namespace nilas::access {

struct SessionCredentials {
  std::string key_id;
  std::string secret;
  std::string token;
  std::int64_t expires_ms = 0;
};

/// The same scope always gives the same token. A token of one kind is never valid as another.
std::string make_token(const MasterKey& master, CredentialKind kind, const Scope& scope, std::string_view key_secret);
SessionCredentials make_session(const MasterKey& master, const Scope& scope, std::string_view key_secret);

/// What a token claims; it is genuine only if `make_token` gives it back. Throws `unauthenticated`.
Scope claimed_scope(std::string_view token);

/// Whether an access key id is that of a session, which needs its token with it.
bool is_session_key(std::string_view key_id);

}  // namespace nilas::access
