#pragma once

#include "api/exchange.h"

/// The data plane: the part of the S3 protocol that Iceberg clients use.
namespace nilas::api::s3 {

http::Response serve(Exchange exchange);

}  // namespace nilas::api::s3
