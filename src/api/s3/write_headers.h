#pragma once

#include "api/s3/object_call.h"

/// What the headers of a write ask for.
namespace nilas::api::s3 {

/// Throws `unsupported` when they ask for something that Nilas would not do, such as a copy or encryption.
void refuse_unserved_features(const RequestHead& request, const catalog::ObjectAddress& address);

/// Those that are kept with the object and sent back with it.
StringMap headers_to_keep(const RequestHead& request);

/// From If-Match and If-None-Match; empty when there are none. It refers to nothing in `request`.
catalog::WriteCondition write_condition(const RequestHead& request);

}  // namespace nilas::api::s3
