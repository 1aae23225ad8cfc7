#include "iceberg/scan/scan.h"

#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/scan/term.h"

namespace nilas::iceberg {
namespace {

const Snapshot* requested_snapshot(const TableMetadata& table, JsonFields& fields) {
  const auto point = fields.optional<std::int64_t>("snapshot-id");
  const auto end = fields.optional<std::int64_t>("end-snapshot-id");
  if ((fields.find("start-snapshot-id") != nullptr) != end.has_value() || (point && end)) {
    refuse("A scan takes either snapshot-id, or both start-snapshot-id and end-snapshot-id");
  }
  const std::optional<std::int64_t> id = point ? point : end;
  if (!id) return table.current_snapshot();
  const Snapshot* snapshot = table.find_snapshot(*id);
  if (snapshot == nullptr) refuse("Cannot find snapshot with ID {}", *id);
  return snapshot;
}

const Schema& requested_schema(const TableMetadata& table, const Snapshot* snapshot, bool use_snapshot_schema) {
  const bool has_own = use_snapshot_schema && snapshot != nullptr && snapshot->schema_id;
  const Schema* own = has_own ? table.find_schema(*snapshot->schema_id) : nullptr;
  return own != nullptr ? *own : table.current_schema();
}

std::vector<std::int32_t> column_ids(const NameScope& scope, const std::vector<std::string>& names) {
  std::set<std::int32_t> ids;
  for (const std::string& name : names) ids.insert(scope.column(name).id);
  return {ids.begin(), ids.end()};
}

}  // namespace

Scan parse_scan_request(const TableMetadata& table, const json::value& request) {
  using Names = std::vector<std::string>;
  JsonFields fields(request, "the scan request");
  const Snapshot* snapshot = requested_snapshot(table, fields);
  const NameScope scope{
      .schema = &requested_schema(table, snapshot, fields.optional<bool>("use-snapshot-schema").value_or(false)),
      .case_sensitive = fields.optional<bool>("case-sensitive").value_or(true)};
  // Tasks name whole files, so the selection changes nothing. Engines put their metadata columns in it too.
  fields.optional<Names>("select");

  Scan scan{.snapshot_id = snapshot != nullptr ? std::optional(snapshot->id) : std::nullopt,
            .after_snapshot_id = fields.optional<std::int64_t>("start-snapshot-id"),
            .schema_id = scope.schema->id(),
            .case_sensitive = scope.case_sensitive,
            .stats_columns = column_ids(scope, fields.optional<Names>("stats-fields").value_or(Names())),
            .min_rows = fields.optional<std::int64_t>("min-rows-requested")};
  if (const json::value* filter = fields.find("filter")) scan.filter = *filter;
  if (to_text(scan.filter).size() > limits::scan_filter_bytes) {
    fail(ErrorKind::too_large, "The filter has more than {} bytes", limits::scan_filter_bytes);
  }
  return scan;
}

std::vector<const Snapshot*> appends_of(const TableMetadata& table, const Scan& scan) {
  std::unordered_map<std::int64_t, const Snapshot*> unvisited;
  for (const SnapshotPtr& snapshot : table.snapshots) unvisited.emplace(snapshot->id, snapshot.get());
  std::vector<const Snapshot*> appends;
  for (std::optional<std::int64_t> id = scan.snapshot_id; id != scan.after_snapshot_id;) {
    const auto node = id ? unvisited.extract(*id) : decltype(unvisited)::node_type();
    if (node.empty()) {
      refuse("Starting snapshot (exclusive) {} is not a parent ancestor of end snapshot {}",
             scan.after_snapshot_id.value_or(0), scan.snapshot_id.value_or(0));
    }
    if (node.mapped()->details().summary["operation"] == "append") appends.push_back(node.mapped());
    id = node.mapped()->parent_id;
  }
  return appends;
}

}  // namespace nilas::iceberg
