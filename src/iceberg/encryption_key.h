#pragma once

#include <string>

#include "base/json.h"

namespace nilas::iceberg {

/// A wrapped key, which the catalog keeps for clients and never opens.
struct EncryptionKey {
  std::string id;
  /// The whole entry, serialized.
  std::string json_text;

  bool operator==(const EncryptionKey&) const = default;
};

/// Throws `invalid`.
EncryptionKey parse_encryption_key(const json::value& value);

}  // namespace nilas::iceberg
