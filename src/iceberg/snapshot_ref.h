#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/json.h"

namespace nilas::iceberg {

inline constexpr std::string_view main_branch = "main";

enum class RefKind : std::uint8_t { branch, tag };

constexpr std::string_view kind_name(RefKind kind) {
  return kind == RefKind::branch ? "branch" : "tag";
}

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

/// Throws `invalid`, also when no ref of this name may have these settings.
SnapshotRef parse_snapshot_ref(std::string_view name, const json::value& value);
json::object ref_json(const SnapshotRef& ref);

}  // namespace nilas::iceberg
