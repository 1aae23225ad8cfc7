#pragma once

#include "api/call.h"

/// The part of the AWS Security Token Service that gives out temporary credentials.
namespace nilas::api::sts {

/// Whether a request is a form posted to the root, which no S3 operation is.
bool is_addressed(const http::Request& request);

/// Its routes share one method and path: the form names the action.
Protocol protocol();

}  // namespace nilas::api::sts
