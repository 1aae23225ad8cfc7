#pragma once

#include "api/call.h"
#include "catalog/entry.h"
#include "catalog/visibility.h"

/// What a request's path and body name. Each throws the `no_such_...` error of what is missing.
namespace nilas::api::iceberg_rest {

std::string bucket_name(const Call& call);
catalog::Namespace namespace_in_path(const Call& call);
catalog::EntryName name_in_path(const Call& call, catalog::EntryKind kind);

/// The table or view of the path, on which the caller must hold `needed`.
catalog::Entry authorized_entry(Call& call, catalog::EntryKind kind, access::Privileges needed);
/// The namespace of the path, in which the caller must be allowed to create `name`.
catalog::Namespace authorized_for_new(Call& call, catalog::EntryKind kind, const std::string& name);
/// The entry that a receipt names, if the caller may still see its metadata.
catalog::Entry entry_of_receipt(Call& call, catalog::EntryKind kind, std::string_view id);

/// Reads a TableIdentifier.
catalog::EntryName parse_identifier(const Call& call, const json::value& identifier);

/// The page that `pageToken` and `pageSize` ask for; everything when there is no token.
catalog::PageRequest requested_page(const Call& call, catalog::Visibility& visibility);
http::Response page_response(std::string_view field, json::array items, const std::optional<std::string>& next);

}  // namespace nilas::api::iceberg_rest
