#pragma once

#include "base/json.h"
#include "storage/sql.h"

/// Labels on a bucket or table, by its id. They have no effect. Each function is a step of the caller's transaction.
namespace nilas::catalog {

StringMap tags_of(sql::Session& session, std::string_view resource_id);
/// Replaces tags of the same name. Throws `invalid` past a limit.
void add_tags(sql::Session& session, std::string_view resource_id, const StringMap& tags);
void remove_tag(sql::Session& session, std::string_view resource_id, std::string_view name);
void forget_tags(sql::Session& session, std::string_view resource_id);

}  // namespace nilas::catalog
