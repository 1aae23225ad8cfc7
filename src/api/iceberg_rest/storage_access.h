#pragma once

#include "api/call.h"
#include "catalog/entry.h"

/// What a client needs to reach a table's files: the address, and temporary keys that are good for that table alone.
namespace nilas::api::iceberg_rest {

json::object storage_settings(const Call& call);

/// When the credentials that are vended now end. It stands for a while, and so do they, so that replies can be cached.
std::int64_t vended_expiry_ms(const Call& call);

/// The `config` and `storage-credentials` of a load reply. Clients differ in which they read, so both hold the keys.
json::object storage_access(const Call& call, const catalog::Entry& table);

http::Response credentials_response(const Call& call, const catalog::Entry& table);
/// By the table's id, which a staged table has too and a rename does not change.
http::Response refresh_credentials(Call& call);

}  // namespace nilas::api::iceberg_rest
