#pragma once

#include <utility>

#include "catalog/names.h"

/// Names as people type them (`catalog::parse_spelled`). Each throws `invalid` for the wrong number of parts.
namespace nilas::api::admin {

std::string parse_bucket_name(std::string_view text);
/// BUCKET.NAMESPACE, as the bucket and the levels.
std::pair<std::string, catalog::Levels> parse_namespace_name(std::string_view text);
/// BUCKET.NAMESPACE.TABLE
catalog::EntryName parse_entry_name(std::string_view text);
/// A whole name, or just a last part, which stays in the namespace of `old`.
catalog::EntryName parse_new_name(catalog::EntryName old, std::string_view text);

}  // namespace nilas::api::admin
