#pragma once

#include "recovery/mirror.h"

namespace nilas::recovery {

/// Copies every table's files and records to another object store, verifying each, but for those that an earlier call
/// copied. Nothing else may be using `source`.
Mirrored copy_objects(catalog::Catalog& source, storage::ObjectStore& target, const Progress& progress);

}  // namespace nilas::recovery
