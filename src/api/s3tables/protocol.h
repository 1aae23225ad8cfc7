#pragma once

#include "api/call.h"

/// The control plane: the S3 Tables API, which OSS Tables shares.
namespace nilas::api::s3tables {

Protocol protocol();

// Each file of routes gives its own. `{arn}` is a bucket's, or in the routes for tags a table's too.
std::vector<Route> bucket_routes();
std::vector<Route> table_routes();
std::vector<Route> tag_routes();
std::vector<Route> maintenance_routes();
/// The features that Nilas does not have.
std::vector<Route> absent_routes();

}  // namespace nilas::api::s3tables
