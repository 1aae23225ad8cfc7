#include "api/admin/access_routes.h"

namespace nilas::api::admin {

void change(Call& call, const std::function<void(sql::Session&)>& step) {
  call.catalog.store.write([&](sql::Session& session) {
    step(session);
    call.origin.record(session, "");
  });
}

void require_force(const Call& call, std::string_view what) {
  if (!call.flag("force")) refuse("That would {}. If you mean it, add --force.", what);
}

http::Response secret_response(const json::value& body) {
  http::Response response = json_response(body);
  response.set("Cache-Control", "no-store");
  return response;
}

}  // namespace nilas::api::admin
