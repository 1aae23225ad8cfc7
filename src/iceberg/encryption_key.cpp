#include "iceberg/encryption_key.h"

#include "base/encoding.h"
#include "base/error.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {

EncryptionKey parse_encryption_key(const json::value& value) {
  check_json_bounds(value, "an encryption key");
  JsonFields fields(value, "an encryption key");
  const auto wrapped = from_base64(fields.required<std::string>("encrypted-key-metadata"));
  if (!wrapped) refuse("'encrypted-key-metadata' of an encryption key must be Base64");
  fields.optional<std::string>("encrypted-by-id");
  fields.optional<StringMap>("properties");
  json::object portable = without_nulls(value.get_object());
  portable["encrypted-key-metadata"] = to_base64(*wrapped);
  return {.id = fields.required<std::string>("key-id"), .json_text = to_text(portable)};
}

}  // namespace nilas::iceberg
