#pragma once

#include "api/route_list.h"

/// The data plane: the part of the S3 protocol that Iceberg clients use.
namespace nilas::api::s3 {

http::Response serve(Exchange exchange);
std::vector<ListedRoute> routes();

}  // namespace nilas::api::s3
