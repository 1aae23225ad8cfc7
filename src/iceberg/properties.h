#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/json.h"

namespace nilas::iceberg {

/// The `properties` field of metadata or of a create request; none when it is absent. Throws `invalid`.
StringMap read_properties(JsonFields& fields);

/// `fallback` when the property is absent or is not a number.
std::int64_t integer_property(const StringMap& properties, std::string_view key, std::int64_t fallback);
/// `fallback` when the property is absent. As in Java, all but "true", in any case, is false.
bool boolean_property(const StringMap& properties, std::string_view key, bool fallback);

/// Both return whether anything changed. `set_property` throws `invalid` for a key or value that is too long.
bool set_property(StringMap& properties, const std::string& key, const std::string& value);
bool remove_properties(StringMap& properties, std::span<const std::string> keys);

/// Throws `invalid` for a value on which Java's commits, scans or writes to the table would fail.
void check_table_property(std::string_view key, std::string_view value);

}  // namespace nilas::iceberg
