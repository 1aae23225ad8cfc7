#include "api/admin/protocol.h"
#include "api/route_list.h"

namespace nilas::api::admin {
namespace {

http::Response list_routes(Call& /*call*/) {
  json::array routes;
  for (const ListedRoute& route : all_routes()) {
    routes.emplace_back(json::object{
        {"protocol", route.protocol}, {"method", route.method}, {"path", route.path}, {"action", route.action}});
  }
  return json_response({{"routes", std::move(routes)}});
}

}  // namespace

std::vector<Route> discovery_routes() {
  return {{"GET", "/nilas/v1/routes", "ListRoutes", list_routes}};
}

}  // namespace nilas::api::admin
