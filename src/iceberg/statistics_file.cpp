#include "iceberg/statistics_file.h"

#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

json::object parse_blob(const json::value& value) {
  JsonFields fields(value, "a statistics blob");
  fields.required<std::string>("type");
  fields.required<std::int64_t>("snapshot-id");
  fields.required<std::int64_t>("sequence-number");
  fields.required<std::vector<std::int32_t>>("fields");
  fields.optional<StringMap>("properties");
  return without_nulls(value.get_object());
}

}  // namespace

StatisticsFile parse_partition_statistics_file(const json::value& value) {
  check_json_bounds(value, "a statistics file");
  JsonFields fields(value, "a statistics file");
  fields.required<std::int64_t>("file-size-in-bytes");
  return {.snapshot_id = fields.required<std::int64_t>("snapshot-id"),
          .path = fields.required<std::string>("statistics-path"),
          .json_text = to_text(without_nulls(value.get_object()))};
}

// Table statistics have all the fields of partition statistics, and two more.
StatisticsFile parse_statistics_file(const json::value& value) {
  JsonFields fields(value, "a statistics file");
  fields.required<std::int64_t>("file-footer-size-in-bytes");
  const std::vector<json::object> blobs = parse_each(fields, "blob-metadata", parse_blob);
  json::value portable = value;
  portable.get_object()["blob-metadata"] = json::array(blobs.begin(), blobs.end());
  return parse_partition_statistics_file(portable);
}

}  // namespace nilas::iceberg
