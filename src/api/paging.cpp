#include "api/paging.h"

namespace nilas::api {

catalog::PageRequest page_after(std::string_view token, catalog::Visibility& visibility) {
  std::optional<std::string> after = from_hex(token);
  if (!after) refuse("The page token is not one that this server gave out");
  return {.after = std::move(*after),
          .shows = [&visibility](const access::Resource& resource) { return visibility.shows(resource); }};
}

std::string page_token(std::string_view next) {
  return to_hex(next);
}

}  // namespace nilas::api
