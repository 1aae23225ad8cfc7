#pragma once

#include "api/call.h"

/// What the S3 Tables API lacks, at /nilas/v1; docs/openapi.yaml describes it. Fields are camelCase, times are written
/// by `iso_time`, and a resource goes by its name as the command line spells it.
namespace nilas::api::admin {

Protocol protocol();
/// The one route that takes a link's code in place of a key.
Protocol sign_in_protocol();

// Each file of routes gives its own, with whole paths.
std::vector<Route> trash_routes();
std::vector<Route> principal_routes();
std::vector<Route> key_routes();
std::vector<Route> grant_routes();
std::vector<Route> audit_routes();
std::vector<Route> discovery_routes();
std::vector<Route> maintenance_routes();
std::vector<Route> check_routes();
std::vector<Route> resource_routes();
std::vector<Route> table_routes();
std::vector<Route> status_routes();
std::vector<Route> import_routes();

}  // namespace nilas::api::admin
