#pragma once

#include "storage/sql.h"

/// What the catalog tells maintenance. Each function is a step of the caller's transaction.
namespace nilas::catalog {

/// A commit, an upload or a client's delete gives a table's maintenance something to look at.
void note_change(sql::Session& session, std::string_view table_id);

/// For a bucket or table that is gone for good.
void forget_maintenance(sql::Session& session, std::string_view resource_id);

}  // namespace nilas::catalog
