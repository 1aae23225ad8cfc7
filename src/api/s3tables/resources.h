#pragma once

#include "api/arn.h"
#include "api/call.h"
#include "catalog/entry.h"
#include "catalog/visibility.h"

/// What a request names, and how a reply names it. Each look-up throws the `no_such_...` error of what is missing.
namespace nilas::api::s3tables {

/// Nilas has no accounts; this one stands where the API needs one.
inline constexpr std::string_view account_id = "000000000000";

/// The ARN in the request's path or query, if there is one.
std::optional<Arn> named_arn(const Call& call);
/// In the form of the ARN that the request named, else in that of the cloud whose signature it has.
std::string bucket_arn(const Call& call, std::string_view bucket);
std::string table_arn(const Call& call, const catalog::Entry& table);

/// A bucket may also go by its bare name.
catalog::Bucket named_bucket(Call& call);
catalog::Bucket visible_bucket(Call& call);
/// The levels of a nested one are joined by 0x1F, as in the catalog's paths.
catalog::Namespace namespace_in_path(Call& call);
/// The table that the path names, or the query, or a table's ARN in either. The caller must hold `needed` on it.
catalog::Entry authorized_table(Call& call, access::Privileges needed);

/// The page that `continuationToken`, `prefix` and the parameter `size_name` ask for.
catalog::PageRequest requested_page(const Call& call, std::string_view size_name, catalog::Visibility& visibility);
http::Response page_response(std::string_view field, json::array items, const std::optional<std::string>& next);

/// Throws `invalid` when a request to create something asks for encryption, or a storage class but the standard one.
void refuse_absent_features(JsonFields& request);

}  // namespace nilas::api::s3tables
