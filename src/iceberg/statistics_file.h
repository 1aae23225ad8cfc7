#pragma once

#include <cstdint>
#include <string>

#include "base/json.h"

namespace nilas::iceberg {

/// A snapshot's file of table statistics or of partition statistics.
struct StatisticsFile {
  std::int64_t snapshot_id = 0;
  std::string path;
  /// The whole entry, serialized.
  std::string json_text;

  bool operator==(const StatisticsFile&) const = default;
};

/// Both throw `invalid`.
StatisticsFile parse_statistics_file(const json::value& value);
StatisticsFile parse_partition_statistics_file(const json::value& value);

}  // namespace nilas::iceberg
