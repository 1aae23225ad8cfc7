#pragma once

#include "iceberg/scan/expression.h"
#include "iceberg/scan/term.h"

namespace nilas::iceberg {

/// Reads a filter in the REST protocol's JSON, in its term-based form or its newer one, and binds it to a schema.
/// Throws `invalid`.
Expression bind_filter(const json::value& filter, const NameScope& scope);

}  // namespace nilas::iceberg
