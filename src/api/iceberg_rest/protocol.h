#pragma once

#include "api/call.h"

/// The Iceberg REST catalog, at /v1 and /iceberg/v1. A bucket's name is its prefix.
namespace nilas::api::iceberg_rest {

Protocol protocol();

/// The spec's error body.
http::Response error_response(int status, std::string_view type, std::string_view message);

// Each file of routes gives its own. The paths are spelled as in the spec, since clients look for them in `endpoints`.
std::vector<Route> namespace_routes();
std::vector<Route> table_routes();
std::vector<Route> commit_routes();
std::vector<Route> view_routes();
std::vector<Route> scan_routes();

}  // namespace nilas::api::iceberg_rest
