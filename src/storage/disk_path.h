#pragma once

#include <optional>
#include <string>

#include "storage/object_store.h"

namespace nilas::storage {

/// The file that holds an object under its own name; nothing when a file system cannot have that name.
std::optional<std::string> plain_path(const ObjectKey& key);

/// The file that holds an object which has no plain path, or whose plain path another key has made unusable.
/// No two keys share one, and none is a plain path or another's folder.
std::string escaped_path(const ObjectKey& key);

/// The path of the key whose plain or escaped path is `file`, which lies within `folder`; nothing when it is no key's.
std::optional<std::string> path_stored_at(const std::string& folder, const std::string& file);

}  // namespace nilas::storage
