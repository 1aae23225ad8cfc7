#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "iceberg/avro/decoder.h"

/// What the readers of manifest lists and of manifests share.
namespace nilas::iceberg {

/// The record type of a field, which may be wrapped in a union. Throws `invalid` unless it has the fields with these
/// ids, and no id twice.
const avro::Node& record_with(const avro::Node& type, std::initializer_list<std::int32_t> ids);

/// Reads up to the fields of a record that may not be null.
void enter_record(avro::Decoder& in, const avro::Node& type, const avro::Node& record);

/// An enumerator up to `last`, stored as its number. A null is the first one.
template <typename Enum>
Enum to_enum(std::optional<std::int32_t> number, Enum last, std::string_view what) {
  const std::int32_t value = number.value_or(0);
  if (value < 0 || value > static_cast<std::int32_t>(last)) refuse("The {} {} is unknown", what, value);
  return static_cast<Enum>(value);
}

/// Returns `read()`, and adds the file's name to any error that it throws.
template <typename Read>
auto naming_file(std::string_view path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    fail(error.kind(), "Cannot read {}: {}", path, error.what());
  }
}

}  // namespace nilas::iceberg
