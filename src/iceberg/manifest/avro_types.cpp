#include "iceberg/manifest/avro_types.h"

#include <fmt/format.h>

#include "base/text.h"
#include "iceberg/manifest/field_ids.h"

namespace nilas::iceberg::avro_types {
namespace {

namespace ids = field_ids;

json::object required(std::string_view name, std::int32_t id, json::value type) {
  json::object field{{"name", name}};
  field["type"] = std::move(type);
  field["field-id"] = id;
  return field;
}

json::object list(std::int32_t element_id, json::value element) {
  json::object array{{"type", "array"}, {"element-id", element_id}};
  array["items"] = std::move(element);
  return array;
}

/// The id of each map's values follows that of its keys.
json::object by_column(std::int32_t key_id, const char* value_type) {
  json::object array{{"type", "array"}, {"logicalType", "map"}};
  array["items"] = record(fmt::format("k{}_v{}", key_id, key_id + 1),
                          {required("key", key_id, "int"), required("value", key_id + 1, value_type)});
  return array;
}

json::object data_file(std::int32_t version, json::value partition_type) {
  json::array fields;
  const auto add = [&](json::object field) { fields.push_back(std::move(field)); };
  if (version >= 2) add(required("content", ids::content, "int"));
  add(required("file_path", ids::file_path, "string"));
  add(required("file_format", ids::file_format, "string"));
  add(required("partition", ids::partition, std::move(partition_type)));
  add(required("record_count", ids::record_count, "long"));
  add(required("file_size_in_bytes", ids::file_size_in_bytes, "long"));
  if (version == 1) add(required("block_size_in_bytes", ids::block_size_in_bytes, "long"));
  add(optional("column_sizes", ids::column_sizes, by_column(ids::column_sizes_key, "long")));
  add(optional("value_counts", ids::value_counts, by_column(ids::value_counts_key, "long")));
  add(optional("null_value_counts", ids::null_value_counts, by_column(ids::null_value_counts_key, "long")));
  add(optional("nan_value_counts", ids::nan_value_counts, by_column(ids::nan_value_counts_key, "long")));
  add(optional("lower_bounds", ids::lower_bounds, by_column(ids::lower_bounds_key, "bytes")));
  add(optional("upper_bounds", ids::upper_bounds, by_column(ids::upper_bounds_key, "bytes")));
  add(optional("key_metadata", ids::key_metadata, "bytes"));
  add(optional("split_offsets", ids::split_offsets, list(ids::split_offsets_element, "long")));
  if (version >= 2) add(optional("equality_ids", ids::equality_ids, list(ids::equality_ids_element, "int")));
  add(optional("sort_order_id", ids::sort_order_id, "int"));
  if (version >= 3) add(optional("first_row_id", ids::first_row_id, "long"));
  if (version >= 2) add(optional("referenced_data_file", ids::referenced_data_file, "string"));
  if (version >= 3) add(optional("content_offset", ids::content_offset, "long"));
  if (version >= 3) add(optional("content_size_in_bytes", ids::content_size_in_bytes, "long"));
  return record("r2", std::move(fields));
}

json::object partition_summary() {
  return record(
      "r508",
      {required("contains_null", ids::contains_null, "boolean"), optional("contains_nan", ids::contains_nan, "boolean"),
       optional("lower_bound", ids::lower_bound, "bytes"), optional("upper_bound", ids::upper_bound, "bytes")});
}

}  // namespace

json::object record(std::string_view name, json::array fields) {
  json::object type{{"type", "record"}, {"name", name}};
  type["fields"] = std::move(fields);
  return type;
}

json::object optional(std::string_view name, std::int32_t id, json::value type) {
  json::array branches;
  branches.emplace_back("null");
  branches.push_back(std::move(type));
  json::object field = required(name, id, std::move(branches));
  field["default"] = nullptr;
  return field;
}

std::string manifest_list(std::int32_t format_version) {
  json::array fields;
  const auto add = [&](json::object field) { fields.push_back(std::move(field)); };
  const auto count = format_version == 1 ? optional : required;
  add(required("manifest_path", ids::manifest_path, "string"));
  add(required("manifest_length", ids::manifest_length, "long"));
  add(required("partition_spec_id", ids::partition_spec_id, "int"));
  if (format_version >= 2) {
    add(required("content", ids::manifest_content, "int"));
    add(required("sequence_number", ids::manifest_sequence_number, "long"));
    add(required("min_sequence_number", ids::min_sequence_number, "long"));
  }
  add(required("added_snapshot_id", ids::added_snapshot_id, "long"));
  add(count("added_files_count", ids::added_files_count, "int"));
  add(count("existing_files_count", ids::existing_files_count, "int"));
  add(count("deleted_files_count", ids::deleted_files_count, "int"));
  add(count("added_rows_count", ids::added_rows_count, "long"));
  add(count("existing_rows_count", ids::existing_rows_count, "long"));
  add(count("deleted_rows_count", ids::deleted_rows_count, "long"));
  add(optional("partitions", ids::partitions, list(ids::partitions_element, partition_summary())));
  add(optional("key_metadata", ids::manifest_key_metadata, "bytes"));
  if (format_version >= 3) add(optional("first_row_id", ids::manifest_first_row_id, "long"));
  return to_text(record("manifest_file", std::move(fields)));
}

std::string manifest(std::int32_t format_version, json::value partition_type) {
  json::array fields;
  fields.push_back(required("status", ids::status, "int"));
  fields.push_back(optional("snapshot_id", ids::snapshot_id, "long"));
  if (format_version >= 2) {
    fields.push_back(optional("sequence_number", ids::sequence_number, "long"));
    fields.push_back(optional("file_sequence_number", ids::file_sequence_number, "long"));
  }
  fields.push_back(required("data_file", ids::data_file, data_file(format_version, std::move(partition_type))));
  return to_text(record("manifest_entry", std::move(fields)));
}

avro::Codec codec_for(const StringMap& table_properties) {
  const auto found = table_properties.find("write.manifest.compression-codec");
  const std::string name = found != table_properties.end() ? to_lower(found->second) : "";
  if (name == "uncompressed") return avro::Codec::null;
  if (name == "snappy") return avro::Codec::snappy;
  if (name == "zstd") return avro::Codec::zstandard;
  return avro::Codec::deflate;
}

}  // namespace nilas::iceberg::avro_types
