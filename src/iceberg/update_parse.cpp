#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "iceberg/update.h"

namespace nilas::iceberg {
namespace {

using std::int32_t;
using std::int64_t;
using std::string;
using std::vector;

/// Early clients sent `legacy` in place of `key`.
std::string_view key_or_legacy(JsonFields& fields, std::string_view key, std::string_view legacy) {
  return fields.find(key) == nullptr && fields.find(legacy) != nullptr ? legacy : key;
}

template <typename Update>
std::optional<Update> parse_shared(std::string_view action, JsonFields& fields) {
  if (action == "assign-uuid") return AssignUuid{fields.required<string>("uuid")};
  if (action == "upgrade-format-version") return UpgradeFormatVersion{fields.required<int32_t>("format-version")};
  if (action == "add-schema") return AddSchema{parse_schema(fields.at("schema"))};
  if (action == "set-location") return SetLocation{fields.required<string>("location")};
  if (action == "set-properties") {
    return SetProperties{fields.required<StringMap>(key_or_legacy(fields, "updates", "updated"))};
  }
  if (action == "remove-properties") {
    return RemoveProperties{fields.required<vector<string>>(key_or_legacy(fields, "removals", "removed"))};
  }
  return std::nullopt;
}

/// The ref's fields lie among those of the update.
SetSnapshotRef parse_set_ref(JsonFields& fields) {
  auto name = fields.required<string>("ref-name");
  SnapshotRef ref = parse_snapshot_ref(name, fields.unread());
  return {.name = std::move(name), .ref = std::move(ref)};
}

TableUpdate parse_for_table(std::string_view action, JsonFields& fields) {
  if (action == "add-snapshot") return AddSnapshot{parse_snapshot(fields.at("snapshot"))};
  if (action == "remove-snapshots") return RemoveSnapshots{fields.required<vector<int64_t>>("snapshot-ids")};
  if (action == "set-snapshot-ref") return parse_set_ref(fields);
  if (action == "remove-snapshot-ref") return RemoveSnapshotRef{fields.required<string>("ref-name")};
  if (action == "set-current-schema") return SetCurrentSchema{fields.required<int32_t>("schema-id")};
  if (action == "remove-schemas") return RemoveSchemas{fields.required<vector<int32_t>>("schema-ids")};
  if (action == "add-spec") return AddSpec{parse_partition_spec(fields.at("spec"))};
  if (action == "set-default-spec") return SetDefaultSpec{fields.required<int32_t>("spec-id")};
  if (action == "remove-partition-specs") return RemovePartitionSpecs{fields.required<vector<int32_t>>("spec-ids")};
  if (action == "add-sort-order") return AddSortOrder{parse_sort_order(fields.at("sort-order"))};
  if (action == "set-default-sort-order") return SetDefaultSortOrder{fields.required<int32_t>("sort-order-id")};
  if (action == "set-statistics") return SetStatistics{parse_statistics_file(fields.at("statistics"))};
  if (action == "remove-statistics") return RemoveStatistics{fields.required<int64_t>("snapshot-id")};
  if (action == "set-partition-statistics") {
    return SetPartitionStatistics{parse_partition_statistics_file(fields.at("partition-statistics"))};
  }
  if (action == "remove-partition-statistics")
    return RemovePartitionStatistics{fields.required<int64_t>("snapshot-id")};
  if (action == "add-encryption-key") return AddEncryptionKey{parse_encryption_key(fields.at("encryption-key"))};
  if (action == "remove-encryption-key") return RemoveEncryptionKey{fields.required<string>("key-id")};
  refuse("A table has no update with the action '{}'", action);
}

ViewUpdate parse_for_view(std::string_view action, JsonFields& fields) {
  if (action == "add-view-version") return AddViewVersion{parse_view_version(fields.at("view-version"))};
  if (action == "set-current-view-version") return SetCurrentViewVersion{fields.required<int32_t>("view-version-id")};
  refuse("A view has no update with the action '{}'", action);
}

template <typename Update>
vector<Update> parse_updates(const json::array& values, Update (*parse_own)(std::string_view, JsonFields&)) {
  if (values.size() > limits::updates_per_commit) {
    refuse("A commit may have at most {} updates, not {}", limits::updates_per_commit, values.size());
  }
  vector<Update> updates;
  updates.reserve(values.size());
  for (const json::value& value : values) {
    const string action = to_lower(JsonFields(value, "an update").required<string>("action"));
    JsonFields fields(value, action);
    fields.find("action");
    std::optional<Update> shared = parse_shared<Update>(action, fields);
    updates.push_back(shared ? std::move(*shared) : parse_own(action, fields));
  }
  return updates;
}

}  // namespace

vector<TableUpdate> parse_table_updates(const json::array& updates) {
  return parse_updates(updates, parse_for_table);
}

vector<ViewUpdate> parse_view_updates(const json::array& updates) {
  return parse_updates(updates, parse_for_view);
}

}  // namespace nilas::iceberg
