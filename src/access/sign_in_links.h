#pragma once

#include "access/authority.h"

/// A link signs one person in to the console, once. Each function is a step of the caller's transaction.
namespace nilas::access {

/// Gives the link's code, of which only a hash is kept. The caller must be `user` or an admin.
std::string issue_link(sql::Session& session, const Caller& caller, const Principal& user, std::int64_t expires_ms);

/// Uses the link up, and gives a key of its user that lasts for a working day and can make lasting ones. Throws
/// `unauthenticated` when it is used or has expired, or whoever issued it could not do so now.
NewKey redeem_link(sql::Session& session, const MasterKey& master, std::string_view code);

}  // namespace nilas::access
