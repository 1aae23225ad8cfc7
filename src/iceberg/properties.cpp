#include "iceberg/properties.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_bounds.h"

namespace nilas::iceberg {
namespace {

constexpr std::int64_t int_min = std::numeric_limits<std::int32_t>::min();
constexpr std::int64_t int_max = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t long_min = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t long_max = std::numeric_limits<std::int64_t>::max();

struct NumericProperty {
  std::string_view key;
  std::int64_t lowest;
  std::int64_t highest;
};

constexpr auto numeric_properties = std::to_array<NumericProperty>({
    {"commit.manifest.min-count-to-merge", int_min, int_max},
    {"commit.manifest.target-size-bytes", long_min, long_max},
    {"commit.retry.max-wait-ms", 0, int_max},
    {"commit.retry.min-wait-ms", 0, int_max},
    {"commit.retry.num-retries", 0, int_max},
    {"commit.retry.total-timeout-ms", 0, int_max},
    {"commit.status-check.max-wait-ms", long_min, long_max},
    {"commit.status-check.min-wait-ms", long_min, long_max},
    {"commit.status-check.num-retries", int_min, int_max},
    {"commit.status-check.total-timeout-ms", long_min, long_max},
    {"history.expire.max-ref-age-ms", long_min, long_max},
    {"history.expire.max-snapshot-age-ms", long_min, long_max},
    {"history.expire.min-snapshots-to-keep", int_min, int_max},
    {"read.split.metadata-target-size", 1, long_max},
    {"read.split.open-file-cost", 0, long_max},
    {"read.split.planning-lookback", 1, int_max},
    {"read.split.target-size", 1, long_max},
    {"write.delete.target-file-size-bytes", long_min, long_max},
    {"write.metadata.metrics.max-inferred-column-defaults", int_min, int_max},
    {"write.metadata.previous-versions-max", int_min, int_max},
    {"write.parquet.dict-size-bytes", 1, int_max},
    {"write.parquet.page-row-limit", 1, int_max},
    {"write.parquet.page-size-bytes", 1, int_max},
    {"write.parquet.row-group-size-bytes", 1, int_max},
    {"write.summary.partition-limit", int_min, int_max},
    {"write.target-file-size-bytes", long_min, long_max},
});

}  // namespace

StringMap read_properties(JsonFields& fields) {
  const json::value* value = fields.find("properties");
  if (value == nullptr) return {};
  check_json_bounds(*value, "the properties");
  return fields.required<StringMap>("properties");
}

std::int64_t integer_property(const StringMap& properties, std::string_view key, std::int64_t fallback) {
  const auto found = properties.find(key);
  return found == properties.end() ? fallback : parse_integer(found->second).value_or(fallback);
}

bool boolean_property(const StringMap& properties, std::string_view key, bool fallback) {
  const auto found = properties.find(key);
  return found == properties.end() ? fallback : equals_ignoring_case(found->second, "true");
}

bool set_property(StringMap& properties, const std::string& key, const std::string& value) {
  check_key_length(key, "the properties");
  check_string_length(value, "the properties");
  const auto [entry, is_new] = properties.try_emplace(key, value);
  if (is_new || entry->second == value) return is_new;
  entry->second = value;
  return true;
}

bool remove_properties(StringMap& properties, std::span<const std::string> keys) {
  const std::size_t before = properties.size();
  for (const std::string& key : keys) properties.erase(key);
  return properties.size() != before;
}

void check_table_property(std::string_view key, std::string_view value) {
  if (key == "write.metadata.compression-codec" && to_lower(value) != "none" && to_lower(value) != "gzip") {
    refuse("Table property {} must be none or gzip, not '{}'", key, value);
  }
  const auto* const rule = std::ranges::find(numeric_properties, key, &NumericProperty::key);
  if (rule == numeric_properties.end()) return;
  const std::optional<std::int64_t> number = parse_integer(value);
  if (!number) refuse("Table property {} must have an integer value, not '{}'", key, value);
  if (*number < rule->lowest || *number > rule->highest) {
    refuse("Table property {} must be from {} to {}, not {}", key, rule->lowest, rule->highest, value);
  }
}

}  // namespace nilas::iceberg
