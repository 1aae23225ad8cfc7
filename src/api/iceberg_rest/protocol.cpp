#include "api/iceberg_rest/protocol.h"

#include <fmt/format.h>

#include "api/arn.h"
#include "api/iceberg_rest/storage_access.h"
#include "api/paging.h"
#include "catalog/buckets.h"
#include "catalog/receipts.h"

namespace nilas::api::iceberg_rest {
namespace {

std::string_view type_of(const Call& call, ErrorKind kind, int status) {
  using enum ErrorKind;
  // Java's callers expect this type of a bad view. Elsewhere it would keep them from cleaning up after a failed commit.
  if (kind == invalid && call.action == "CreateView") return "IllegalArgumentException";
  switch (kind) {
    case no_such_bucket: return "NoSuchWarehouseException";
    case no_such_namespace: return "NoSuchNamespaceException";
    case no_such_table: return "NoSuchTableException";
    case no_such_view: return "NoSuchViewException";
    case no_such_plan: return "NoSuchPlanIdException";
    case no_such_plan_task: return "NoSuchPlanTaskException";
    case already_exists: return "AlreadyExistsException";
    case not_empty: return "NamespaceNotEmptyException";
    case commit_failed: return "CommitFailedException";
    case state_unknown: return "CommitStateUnknownException";
    case forbidden: return "ForbiddenException";
    case unsupported:
    case method_not_allowed: return "UnsupportedOperationException";
    case overloaded: return "ServiceUnavailableException";
    default: break;
  }
  if (status == 401) return "NotAuthorizedException";
  if (status == 404) return "NotFoundException";
  return status < 500 ? "BadRequestException" : "InternalServerError";
}

http::Response render_error(const Call& call, const Error& error) {
  const int status = error.kind() == ErrorKind::unsupported ? 406 : http::status_of(error.kind());
  return error_response(status, type_of(call, error.kind(), status), call.with_request_id(error));
}

const std::vector<Route>& spec_routes() {
  static const std::vector<Route> routes = [] {
    std::vector<Route> all;
    for (const auto& group : {namespace_routes(), table_routes(), commit_routes(), view_routes(), scan_routes()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return routes;
}

/// With no `warehouse`, the caller's only bucket.
catalog::Bucket warehouse_of(Call& call) {
  catalog::Visibility visibility(call.catalog, call.caller);
  if (const std::optional<std::string_view> warehouse = call.parameter("warehouse")) {
    catalog::Bucket bucket = catalog::get_bucket(call.catalog, bucket_of_warehouse(*warehouse));
    call.subject = bucket.name;
    visibility.require(bucket.resource());
    return bucket;
  }
  catalog::PageRequest request = page_after("", visibility);
  request.limit = 1;
  const catalog::Page<catalog::Bucket> page = catalog::list_buckets(call.catalog, request);
  if (page.items.empty() || page.next)
    refuse("Set 'warehouse' to the name of a bucket; 'nilas bucket list' shows them");
  return page.items.front();
}

http::Response get_config(Call& call) {
  json::object overrides = storage_settings(call);
  overrides["prefix"] = warehouse_of(call).name;
  // In place of the vendors' own classes, which their guides name.
  overrides["io-impl"] = "org.apache.iceberg.aws.s3.S3FileIO";
  json::array endpoints;
  for (const Route& route : spec_routes()) endpoints.emplace_back(fmt::format("{} {}", route.method, route.path));
  json::object defaults;
  // PyArrow gives up after three tries of three seconds, which is sooner than a stalled S3 service is waited for.
  if (call.catalog.objects.is_remote()) defaults["s3.request-timeout"] = "60";
  return json_response({{"defaults", std::move(defaults)},
                        {"overrides", std::move(overrides)},
                        {"endpoints", std::move(endpoints)},
                        {"idempotency-key-lifetime", fmt::format("PT{}H", catalog::receipt_lifetime_ms / hour_ms)}});
}

}  // namespace

Protocol protocol() {
  std::vector<Route> routes = spec_routes();
  routes.push_back({"GET", "/v1/config", "GetConfig", get_config});
  routes.push_back({"GET", "/v1/{prefix}/table-credentials/{id}", "RefreshCredentials", refresh_credentials});
  return {{"s3tables", "osstables", "DlfNext"}, std::move(routes), render_error};
}

http::Response error_response(int status, std::string_view type, std::string_view message) {
  return json_response({{"error", {{"message", message}, {"type", type}, {"code", status}}}}, status);
}

}  // namespace nilas::api::iceberg_rest
