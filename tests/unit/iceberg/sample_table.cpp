#include "sample_table.h"

#include <fmt/format.h>

#include "iceberg/table_definition.h"
#include "iceberg/update.h"

namespace nilas::iceberg {

json::value parse(std::string_view text) {
  return parse_json(text, "a sample");
}

TableMetadata sample_table(int format_version) {
  TableDefinition definition = parse_table_definition(parse(R"({"schema": {"type": "struct", "fields": [
      {"id": 1, "name": "id", "required": true, "type": "long"},
      {"id": 2, "name": "station", "required": false, "type": "string"},
      {"id": 3, "name": "seen", "required": false, "type": "timestamp"}]}})"));
  definition.properties["format-version"] = std::to_string(format_version);
  return new_table(definition, std::string(sample_uuid), "s3://lake/t", created_ms);
}

TableMetadata updated(const TableMetadata& table, std::string_view updates, std::int64_t now_ms) {
  const auto parsed = parse_table_updates(parse(fmt::format("[{}]", updates)).as_array());
  return parse_table_metadata(parse(serialize(iceberg::apply(&table, parsed, now_ms).value())));
}

std::string add_snapshot(std::int64_t id, std::int64_t timestamp_ms, std::string_view more_fields) {
  return fmt::format(R"({{"action": "add-snapshot", "snapshot": {{"snapshot-id": {0}, "sequence-number": {0},
      "parent-snapshot-id": {1}, "timestamp-ms": {2}, "manifest-list": "s3://lake/t/{0}.avro"{3}}}}})",
                     id, id > 1 ? std::to_string(id - 1) : "null", timestamp_ms, more_fields);
}

std::string set_branch(std::string_view name, std::int64_t id) {
  return fmt::format(R"({{"action": "set-snapshot-ref", "ref-name": "{}", "type": "branch", "snapshot-id": {}}})", name,
                     id);
}

std::string append(std::int64_t id, std::int64_t timestamp_ms) {
  return add_snapshot(id, timestamp_ms) + "," + set_branch("main", id);
}

}  // namespace nilas::iceberg
