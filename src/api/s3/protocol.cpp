#include "api/s3/protocol.h"

#include <algorithm>
#include <array>

#include "api/s3/errors.h"
#include "api/s3/object_call.h"
#include "base/text.h"
#include "catalog/space.h"

namespace nilas::api::s3 {
namespace {

enum class Target : std::uint8_t { service, bucket, object };

struct Operation {
  Target target;
  std::string_view method;
  /// The query parameter that selects it, if any.
  std::string_view selector;
  /// The other parameters that it takes, each with a space on both sides.
  std::string_view parameters;
  std::string_view action;
  http::Response (*handle)(ObjectCall&);
};

constexpr auto operations = std::to_array<Operation>({
    {Target::object, "GET", "uploadId", " max-parts part-number-marker ", "ListParts", list_parts},
    {Target::object, "GET", "", " partNumber ", "GetObject", get_object},
    {Target::object, "HEAD", "", " partNumber ", "HeadObject", get_object},
    {Target::object, "PUT", "uploadId", " partNumber ", "UploadPart", upload_part},
    {Target::object, "PUT", "", "", "PutObject", put_object},
    {Target::object, "POST", "uploads", "", "CreateMultipartUpload", create_multipart_upload},
    {Target::object, "POST", "uploadId", "", "CompleteMultipartUpload", complete_multipart_upload},
    {Target::object, "DELETE", "uploadId", "", "AbortMultipartUpload", abort_multipart_upload},
    {Target::object, "DELETE", "", "", "DeleteObject", delete_object},
    {Target::bucket, "POST", "delete", "", "DeleteObjects", delete_objects},
    {Target::bucket, "HEAD", "", "", "HeadBucket", head_bucket},
    {Target::bucket, "GET", "location", "", "GetBucketLocation", get_bucket_location},
    {Target::bucket, "GET", "",
     " list-type prefix delimiter max-keys marker start-after continuation-token encoding-type fetch-owner ",
     "ListObjects", list_objects},
    {Target::service, "GET", "", "", "ListBuckets", list_buckets},
});

bool takes(const Operation& operation, const std::string& parameter) {
  return parameter == operation.selector || parameter == "x-id" || parameter.starts_with("X-Amz-") ||
         parameter.starts_with("response-") || operation.parameters.contains(' ' + parameter + ' ');
}

/// Null unless one takes every parameter: `PUT key?acl` must never be taken for an upload.
const Operation* find_operation(const http::Request& request, Target target) {
  const auto* found = std::ranges::find_if(operations, [&](const Operation& operation) {
    return operation.target == target && operation.method == request.method &&
           (operation.selector.empty() || request.parameter(operation.selector)) &&
           std::ranges::all_of(request.query, [&](const auto& parameter) { return takes(operation, parameter.first); });
  });
  return found != operations.end() ? found : nullptr;
}

[[noreturn]] void not_served(const http::Request& request, Target target) {
  if (target == Target::bucket && request.query.empty()) {
    fail(ErrorKind::unsupported, "Buckets are made and dropped with 'nilas bucket' or the S3 Tables API");
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : request.query) {
    if (!name.starts_with("X-Amz-")) names.push_back(name);
  }
  fail(ErrorKind::unsupported, "Nilas does not serve the S3 operation {} {}?{}", request.method, request.path,
       join(names, "&"));
}

/// The bucket is the host name's first label when that is one and the path does not start with one.
std::pair<std::string, std::string> bucket_and_key(const Exchange& exchange) {
  const std::string path = percent_decode(std::string_view(exchange.request.path).substr(1));
  const std::string first = path.substr(0, path.find('/'));
  std::optional<std::string> label = bucket_in_host(exchange);
  if (label && !catalog::find_bucket(exchange.catalog, first)) return {std::move(*label), path};
  return {first, path.substr(std::min(path.size(), first.size() + 1))};
}

http::Response route(Exchange& exchange) {
  auto [bucket, key] = bucket_and_key(exchange);
  Target target = bucket.empty() ? Target::service : Target::bucket;
  if (!key.empty()) target = Target::object;
  const Operation* operation = find_operation(exchange.request, target);
  if (operation != nullptr) exchange.action = operation->action;

  ObjectCall call{exchange, access::authenticate_transfer(exchange.services.directory, exchange.request),
                  std::move(bucket), std::move(key)};
  exchange.caller = call.transfer.caller;
  if (operation == nullptr) not_served(exchange.request, target);
  check_key(call.key);
  if (operation->method == "DELETE" || operation->selector == "delete") catalog::make_room(exchange.catalog);
  return operation->handle(call);
}

}  // namespace

std::vector<ListedRoute> routes() {
  constexpr auto paths = std::to_array<std::string_view>({"/", "/{bucket}", "/{bucket}/{key}"});
  std::vector<ListedRoute> listed;
  for (const Operation& operation : operations) {
    std::string path(paths.at(std::to_underlying(operation.target)));
    if (!operation.selector.empty()) path += '?' + std::string(operation.selector);
    listed.push_back({"s3", operation.method, std::move(path), operation.action});
  }
  return listed;
}

std::optional<std::string> bucket_in_host(const Exchange& exchange) {
  const std::string_view host = exchange.request.header("host").value_or("");
  const std::size_t dot = host.find('.');
  const bool is_name = host.substr(0, host.rfind(':')).find_first_not_of("0123456789.") != std::string_view::npos;
  if (!is_name || dot == std::string_view::npos) return std::nullopt;
  return catalog::find_bucket(exchange.catalog, to_lower(host.substr(0, dot)))
      .transform([](const catalog::Bucket& bucket) { return bucket.name; });
}

http::Response serve(Exchange exchange) {
  try {
    return exchange.finish(route(exchange));
  } catch (const std::exception&) {
    return exchange.finish(error_response(exchange, exchange.failure()));
  }
}

}  // namespace nilas::api::s3
