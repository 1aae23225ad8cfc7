#include "api/admin/protocol.h"
#include "recovery/check.h"

namespace nilas::api::admin {
namespace {

http::Response check_data(Call& call) {
  call.caller.require_admin("check the stored data");
  return json_response(step_json(recovery::check_from(call.catalog, call.parameter("from").value_or(""))));
}

}  // namespace

std::vector<Route> check_routes() {
  return {{"GET", "/nilas/v1/check", "CheckData", check_data}};
}

}  // namespace nilas::api::admin
