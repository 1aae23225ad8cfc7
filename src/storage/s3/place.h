#pragma once

#include "remote/s3_client.h"
#include "storage/object_store.h"

namespace nilas::storage {

/// Where on an S3 service an installation's objects lie.
struct S3Place {
  remote::S3Settings service;
  std::string bucket;
  /// Empty, or with a trailing slash.
  std::string prefix;

  /// An object lies under its own name if every service can store that beside any other such name. Any other lies
  /// under the hash of its name, which `headers_for` then keeps with it.
  [[nodiscard]] remote::S3Address address_of(const ObjectKey& key) const;
  [[nodiscard]] Headers headers_for(const ObjectKey& key) const;
  [[nodiscard]] remote::S3Address folder(const std::string& name) const {
    return {bucket, name == "." ? prefix : prefix + name + '/'};
  }
};

inline constexpr std::string_view hashed_folder = ".hashed/";
/// Holds the name of a hashed object, in base64.
inline constexpr const char* name_header = "x-amz-meta-nilas-name";

}  // namespace nilas::storage
