#pragma once

#include "api/call.h"

namespace nilas::api::iceberg_rest {

/// /v1/oauth/tokens: a bearer token for an access key, given as client id and secret, or for a token that is still
/// good.
Protocol oauth_protocol();

}  // namespace nilas::api::iceberg_rest
