#pragma once

#include "http/message.h"

namespace nilas::api {

/// The web console's page, for a browser at the root address, or a file of it. They are the same for everyone and hold
/// no data, so no key is asked for. Nothing for any other request.
std::optional<http::Response> console_file(const http::Request& request);

}  // namespace nilas::api
