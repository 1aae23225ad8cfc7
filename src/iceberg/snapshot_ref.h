#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json.h"

namespace nilas::iceberg {

inline constexpr std::string_view main_branch = "main";

enum class RefKind : std::uint8_t { branch, tag };

/// A branch or a tag. Retention settings are positive, and a tag has only `max_ref_age_ms`.
struct SnapshotRef {
  std::int64_t snapshot_id = 0;
  RefKind kind = RefKind::branch;
  std::optional<std::int32_t> min_snapshots_to_keep;
  std::optional<std::int64_t> max_snapshot_age_ms;
  std::optional<std::int64_t> max_ref_age_ms;
  json::object unknown_fields;

  bool operator==(const SnapshotRef&) const = default;
};

/// Takes the fields that `fields` has not been asked for as the ref's unknown ones. Throws `invalid`.
SnapshotRef parse_snapshot_ref(JsonFields& fields);
json::object ref_json(const SnapshotRef& ref);

}  // namespace nilas::iceberg
