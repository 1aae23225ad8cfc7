#pragma once

#include "storage/sql.h"

/// Named facts that lapse by themselves.
namespace nilas::storage {

/// Replaces any of the same name.
void put_lease(sql::Session& session, std::string_view name, std::string_view holder, std::int64_t lasts_ms);
/// Nothing once it has lapsed.
std::optional<std::string> lease_holder(sql::Session& session, std::string_view name);
void forget_lapsed_leases(sql::Session& session);

}  // namespace nilas::storage
