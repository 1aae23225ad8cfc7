#pragma once

#include "api/s3/object_call.h"

/// In a warehouse bucket, creating TABLE/metadata/vN.metadata.json in any way is a commit.
namespace nilas::api::s3 {

/// `address` is that of the request's key.
bool is_version_key(const ObjectCall& call, const catalog::ObjectAddress& address);
void commit_version(ObjectCall& call, std::string bytes);

}  // namespace nilas::api::s3
