#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace nilas::iceberg {

/// The parts of a snapshot that few callers need.
struct SnapshotDetails {
  /// Empty in a v1 snapshot that lists `manifests` instead.
  std::string manifest_list;
  std::vector<std::string> manifests;
  /// With `operation`, unless a v1 snapshot has no summary.
  StringMap summary;
  std::optional<std::string> key_id;
};

/// A snapshot's numbers and its serialized form. The cache holds very many, so no text is kept twice.
struct Snapshot {
  std::int64_t id = 0;
  std::optional<std::int64_t> parent_id;
  /// 0 in v1.
  std::int64_t sequence_number = 0;
  std::int64_t timestamp_ms = 0;
  std::optional<std::int32_t> schema_id;
  std::optional<std::int64_t> first_row_id;
  std::optional<std::int64_t> added_rows;
  std::string json_text;

  /// Parses `json_text`, on each call.
  [[nodiscard]] SnapshotDetails details() const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// The one way to make a snapshot. Throws `invalid`.
SnapshotPtr parse_snapshot(const json::value& value);

}  // namespace nilas::iceberg
