#pragma once

#include "api/call.h"

namespace nilas::api {

/// Runs the route's handler, unless a request with the same Idempotency-Key has ended before: then it gives that
/// request's answer. A success is stored in the transaction of its change, so no crash can part the two.
http::Response handle_once(Call& call, const Protocol& protocol, const Route& route);

/// For a route whose success has no body.
http::Response replay_no_content(Call& call, std::string_view result);

}  // namespace nilas::api
