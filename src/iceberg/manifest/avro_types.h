#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.h"
#include "iceberg/avro/codec.h"

/// The Avro schemas that manifests and manifest lists are written with.
namespace nilas::iceberg::avro_types {

json::object record(std::string_view name, json::array fields);
/// A field that may be null.
json::object optional(std::string_view name, std::int32_t id, json::value type);

std::string manifest_list(std::int32_t format_version);
std::string manifest(std::int32_t format_version, json::value partition_type);

/// The codec that a table's properties ask for; deflate by default.
avro::Codec codec_for(const StringMap& table_properties);

}  // namespace nilas::iceberg::avro_types
