#pragma once

#include "api/call.h"
#include "catalog/page.h"
#include "catalog/visibility.h"

namespace nilas::api {

/// The page that follows `token`, which is empty for the first, of what `visibility` shows.
catalog::PageRequest page_after(std::string_view token, catalog::Visibility& visibility);
/// The token for a page's `next`.
std::string page_token(std::string_view next);

}  // namespace nilas::api
