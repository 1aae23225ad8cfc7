#pragma once

#include "access/master_key.h"
#include "storage/sql.h"

/// Which master key a catalog store's secrets are sealed under. Each function is a step of the caller's transaction.
namespace nilas::access {

/// False until the first start has chosen one.
bool has_master_key(sql::Session& session);
bool is_master_key(sql::Session& session, const MasterKey& master);

/// Makes `master` the one. Every access key is deleted, and their number returned; users, roles and grants stay.
std::int64_t adopt_master_key(sql::Session& session, const MasterKey& master);

}  // namespace nilas::access
