#pragma once

#include "api/route_list.h"

/// The data plane: the part of the S3 protocol that Iceberg clients use.
namespace nilas::api::s3 {

http::Response serve(Exchange exchange);
std::vector<ListedRoute> routes();

/// The bucket that is the first label of the request's host name, if one is.
std::optional<std::string> bucket_in_host(const Exchange& exchange);

}  // namespace nilas::api::s3
