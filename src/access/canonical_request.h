#pragma once

#include <functional>

#include "access/sigv4.h"

namespace nilas::access {

/// Offers `accept` each canonical request that a known client could have signed, the standard's first, until it takes
/// one. Clients disagree on how to write the path and the query; every form still fixes what the request means.
bool any_canonical_request(const RequestHead& request, const Sigv4& claim, std::string_view payload,
                           const std::function<bool(std::string_view)>& accept);

}  // namespace nilas::access
