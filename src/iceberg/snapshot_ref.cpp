#include "iceberg/snapshot_ref.h"

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_bounds.h"
#include "iceberg/json_parts.h"

namespace nilas::iceberg {
namespace {

RefKind parse_kind(std::string_view text) {
  if (equals_ignoring_case(text, "branch")) return RefKind::branch;
  if (!equals_ignoring_case(text, "tag")) refuse("'type' of a ref must be branch or tag, not {}", text);
  return RefKind::tag;
}

template <typename Number>
std::optional<Number> positive(JsonFields& fields, std::string_view key) {
  const auto number = fields.optional<Number>(key);
  if (number && *number <= 0) refuse("'{}' of a ref must be greater than 0, not {}", key, *number);
  return number;
}

}  // namespace

SnapshotRef parse_snapshot_ref(std::string_view name, const json::value& value) {
  check_key_length(name, "the refs");
  check_json_bounds(value, "a ref");
  JsonFields fields(value, "a ref");
  SnapshotRef ref{.snapshot_id = fields.required<std::int64_t>("snapshot-id"),
                  .kind = parse_kind(fields.required<std::string>("type")),
                  .min_snapshots_to_keep = positive<std::int32_t>(fields, "min-snapshots-to-keep"),
                  .max_snapshot_age_ms = positive<std::int64_t>(fields, "max-snapshot-age-ms"),
                  .max_ref_age_ms = positive<std::int64_t>(fields, "max-ref-age-ms"),
                  .unknown_fields = fields.unread()};
  if (ref.kind == RefKind::tag) {
    if (name == main_branch) refuse("Cannot set main to a tag, it must be a branch");
    if (ref.min_snapshots_to_keep || ref.max_snapshot_age_ms) {
      refuse("Tag {} cannot have 'min-snapshots-to-keep' or 'max-snapshot-age-ms', which are for branches", name);
    }
  }
  return ref;
}

json::object ref_json(const SnapshotRef& ref) {
  json::object object{{"snapshot-id", ref.snapshot_id}, {"type", kind_name(ref.kind)}};
  if (ref.min_snapshots_to_keep) object["min-snapshots-to-keep"] = *ref.min_snapshots_to_keep;
  if (ref.max_snapshot_age_ms) object["max-snapshot-age-ms"] = *ref.max_snapshot_age_ms;
  if (ref.max_ref_age_ms) object["max-ref-age-ms"] = *ref.max_ref_age_ms;
  return with_unknown_fields(std::move(object), ref.unknown_fields);
}

}  // namespace nilas::iceberg
