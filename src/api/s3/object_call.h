#pragma once

#include <array>

#include "access/authenticate.h"
#include "api/exchange.h"
#include "catalog/objects.h"

namespace nilas::api::s3 {

inline constexpr const char* xml_namespace = "http://s3.amazonaws.com/doc/2006-03-01/";

/// The standard headers that are kept with an object.
inline constexpr auto content_headers = std::to_array<std::string_view>(
    {"cache-control", "content-disposition", "content-encoding", "content-language", "content-type", "expires"});

/// An authenticated request to the data plane.
struct ObjectCall {
  Exchange& exchange;
  access::Transfer transfer;
  /// Either may be empty.
  std::string bucket;
  std::string key;

  [[nodiscard]] catalog::Catalog& catalog() const { return exchange.catalog; }
  [[nodiscard]] http::Request& request() const { return exchange.request; }

  /// Where a key of the bucket lies, once the caller is known to hold `privilege` there. Outside the tables of a
  /// warehouse bucket it is an address of the loose owner, not yet authorized; outside those of a table bucket,
  /// nothing. Throws `no_such_bucket`.
  [[nodiscard]] std::optional<catalog::ObjectAddress> locate(std::string_view any_key,
                                                             access::Privilege privilege) const;
  /// Where the request's key lies. Throws `forbidden` unless the caller may write there.
  [[nodiscard]] catalog::ObjectAddress writable_address() const;
};

/// Throws `invalid` for a key that S3 would not take.
void check_key(std::string_view key);
/// Throws unless the caller may know of the bucket.
void require_visible_bucket(const ObjectCall& call);
[[noreturn]] void fail_no_such_key(std::string_view key);
/// Whether it comes from Hadoop's S3 client.
bool is_hadoop(const RequestHead& request);
std::string quoted_etag(std::string_view etag);

// The operations.
http::Response get_object(ObjectCall& call);
http::Response put_object(ObjectCall& call);
http::Response delete_object(ObjectCall& call);
http::Response delete_objects(ObjectCall& call);

http::Response create_multipart_upload(ObjectCall& call);
http::Response upload_part(ObjectCall& call);
http::Response list_parts(ObjectCall& call);
http::Response complete_multipart_upload(ObjectCall& call);
http::Response abort_multipart_upload(ObjectCall& call);

http::Response list_buckets(ObjectCall& call);
http::Response head_bucket(ObjectCall& call);
http::Response get_bucket_location(ObjectCall& call);
http::Response list_objects(ObjectCall& call);

}  // namespace nilas::api::s3
