#include "api/route_list.h"

#include "api/admin/protocol.h"
#include "api/iceberg_rest/oauth.h"
#include "api/iceberg_rest/protocol.h"
#include "api/metrics.h"
#include "api/s3/protocol.h"
#include "api/s3tables/protocol.h"
#include "api/sts/protocol.h"

namespace nilas::api {

std::vector<NamedProtocol> dispatched_protocols() {
  std::vector<NamedProtocol> protocols;
  protocols.emplace_back("iceberg", iceberg_rest::protocol());
  protocols.emplace_back("oauth", iceberg_rest::oauth_protocol());
  protocols.emplace_back("sts", sts::protocol());
  protocols.emplace_back("s3tables", s3tables::protocol());
  protocols.emplace_back("nilas", admin::protocol());
  protocols.emplace_back("sign-in", admin::sign_in_protocol());
  protocols.emplace_back("metrics", metrics_protocol());
  return protocols;
}

std::vector<ListedRoute> all_routes() {
  std::vector<ListedRoute> routes = s3::routes();
  for (const auto& [name, protocol] : dispatched_protocols()) {
    for (const Route& route : protocol.routes) {
      routes.push_back({name, route.method, std::string(route.path), route.action});
    }
  }
  return routes;
}

}  // namespace nilas::api
