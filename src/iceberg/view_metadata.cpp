#include "iceberg/view_metadata.h"

#include "base/error.h"
#include "base/ids.h"
#include "iceberg/id_list.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"
#include "iceberg/json_writer.h"
#include "iceberg/properties.h"

namespace nilas::iceberg {
namespace {

VersionLogEntry parse_log_entry(const json::value& value) {
  JsonFields fields(value, "a version log entry");
  return {.timestamp_ms = fields.required<std::int64_t>("timestamp-ms"),
          .version_id = fields.required<std::int32_t>("version-id")};
}

json::object log_entry_json(const VersionLogEntry& entry) {
  return {{"timestamp-ms", entry.timestamp_ms}, {"version-id", entry.version_id}};
}

}  // namespace

const Schema* ViewMetadata::find_schema(std::int32_t id) const {
  return find_by_id(schemas, id);
}

const ViewVersion* ViewMetadata::find_version(std::int32_t id) const {
  return find_by_id(versions, id);
}

const ViewVersion& ViewMetadata::current_version() const {
  return at_id(versions, current_version_id, "view version");
}

ViewMetadata parse_view_metadata(const json::value& value) {
  JsonFields fields(value, "view metadata");
  check_view_format(fields.required<std::int32_t>("format-version"));
  ViewMetadata view{.uuid = fields.required<std::string>("view-uuid"),
                    .location = fields.required<std::string>("location"),
                    .properties = read_properties(fields),
                    .schemas = parse_each(fields, "schemas", parse_schema),
                    .current_version_id = fields.required<std::int32_t>("current-version-id"),
                    .versions = parse_each(fields, "versions", parse_view_version),
                    .version_log = parse_each(fields, "version-log", parse_log_entry),
                    .unknown_fields = fields.unread()};
  check_json_bounds(view.unknown_fields, "view metadata");
  validate(view);
  return view;
}

std::string serialize(const ViewMetadata& view) {
  JsonWriter writer(0);
  writer.string("view-uuid", view.uuid);
  writer.number("format-version", view_format_version);
  writer.string("location", view.location);
  writer.serialized("properties", to_text(to_json(view.properties)));
  writer.array("schemas", view.schemas, [](const Schema& schema, std::string& text) { text += schema.json_text(); });
  writer.number("current-version-id", view.current_version_id);
  writer.serialized("versions", to_text(array_of(view.versions, version_json)));
  writer.serialized("version-log", to_text(array_of(view.version_log, log_entry_json)));
  return std::move(writer).finish(view.unknown_fields);
}

void check_view_format(std::int32_t format_version) {
  if (format_version != view_format_version) {
    refuse("Unsupported view format version: v{} (supported: v{})", format_version, view_format_version);
  }
}

void validate(const ViewMetadata& view) {
  if (!is_uuid(view.uuid)) refuse("Invalid view UUID: {}", view.uuid);
  if (view.location.empty()) refuse("A view needs a location");
  check_string_length(view.location, "the location");
  check_unique_ids(view.schemas, "schema");
  check_unique_ids(view.versions, "view version");
  at_id(view.schemas, view.current_version().schema_id, "schema");
}

}  // namespace nilas::iceberg
