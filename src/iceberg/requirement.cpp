#include "iceberg/requirement.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nilas::iceberg {
namespace {

TableRequirement parse_table_requirement(const json::value& value) {
  JsonFields fields(value, "a requirement");
  const std::string type = to_lower(fields.required<std::string>("type"));
  const auto id = [&](std::string_view key) { return fields.required<std::int32_t>(key); };
  if (type == "assert-create") return AssertCreate{};
  if (type == "assert-table-uuid") return AssertTableUuid{fields.required<std::string>("uuid")};
  if (type == "assert-ref-snapshot-id") {
    return AssertRefSnapshotId{.ref = fields.required<std::string>("ref"),
                               .snapshot_id = fields.optional<std::int64_t>("snapshot-id")};
  }
  if (type == "assert-last-assigned-field-id") return AssertLastAssignedFieldId{id("last-assigned-field-id")};
  if (type == "assert-current-schema-id") return AssertCurrentSchemaId{id("current-schema-id")};
  if (type == "assert-last-assigned-partition-id")
    return AssertLastAssignedPartitionId{id("last-assigned-partition-id")};
  if (type == "assert-default-spec-id") return AssertDefaultSpecId{id("default-spec-id")};
  if (type == "assert-default-sort-order-id") return AssertDefaultSortOrderId{id("default-sort-order-id")};
  refuse("A table has no requirement of the type '{}'", type);
}

void check_uuid(std::string_view what, std::string_view expected, std::string_view actual) {
  if (equals_ignoring_case(expected, actual)) return;
  fail(ErrorKind::commit_failed, "Requirement failed: {} does not match: expected {} != {}", what, expected, actual);
}

void check_id(std::string_view what, std::int32_t expected, std::int32_t actual) {
  if (expected == actual) return;
  fail(ErrorKind::commit_failed, "Requirement failed: {} changed: expected id {} != {}", what, expected, actual);
}

void check_one(const AssertCreate& /*requirement*/, const TableMetadata& /*table*/) {
  fail(ErrorKind::commit_failed, "Requirement failed: table already exists");
}

void check_one(const AssertTableUuid& requirement, const TableMetadata& table) {
  check_uuid("UUID", requirement.uuid, table.uuid);
}

void check_one(const AssertRefSnapshotId& requirement, const TableMetadata& table) {
  const auto& [name, expected] = requirement;
  const auto found = table.refs.find(name);
  if (found == table.refs.end()) {
    if (!expected) return;
    fail(ErrorKind::commit_failed, "Requirement failed: branch or tag {} is missing, expected {}", name, *expected);
  }
  const SnapshotRef& ref = found->second;
  if (!expected) {
    fail(ErrorKind::commit_failed, "Requirement failed: {} {} was created concurrently", kind_name(ref.kind), name);
  }
  if (*expected != ref.snapshot_id) {
    fail(ErrorKind::commit_failed, "Requirement failed: {} {} has changed: expected id {} != {}", kind_name(ref.kind),
         name, *expected, ref.snapshot_id);
  }
}

void check_one(const AssertLastAssignedFieldId& requirement, const TableMetadata& table) {
  check_id("last assigned field id", requirement.id, table.last_column_id);
}

void check_one(const AssertCurrentSchemaId& requirement, const TableMetadata& table) {
  check_id("current schema", requirement.id, table.current_schema_id);
}

void check_one(const AssertLastAssignedPartitionId& requirement, const TableMetadata& table) {
  check_id("last assigned partition id", requirement.id, table.last_partition_id);
}

void check_one(const AssertDefaultSpecId& requirement, const TableMetadata& table) {
  check_id("default partition spec", requirement.id, table.default_spec_id);
}

void check_one(const AssertDefaultSortOrderId& requirement, const TableMetadata& table) {
  check_id("default sort order", requirement.id, table.default_sort_order_id);
}

bool is_create(const TableRequirement& requirement) {
  return std::holds_alternative<AssertCreate>(requirement);
}

}  // namespace

std::vector<TableRequirement> parse_table_requirements(const json::array& requirements) {
  std::vector<TableRequirement> parsed;
  for (const json::value& value : requirements) parsed.push_back(parse_table_requirement(value));
  if (asserts_create(parsed) && !std::ranges::all_of(parsed, is_create)) {
    refuse("Invalid create requirements: assert-create allows no other");
  }
  return parsed;
}

std::vector<ViewRequirement> parse_view_requirements(const json::array& requirements) {
  std::vector<ViewRequirement> parsed;
  for (const json::value& value : requirements) {
    JsonFields fields(value, "a requirement");
    const std::string type = to_lower(fields.required<std::string>("type"));
    if (type != "assert-view-uuid") refuse("A view has no requirement of the type '{}'", type);
    parsed.push_back({fields.required<std::string>("uuid")});
  }
  return parsed;
}

bool asserts_create(std::span<const TableRequirement> requirements) {
  return std::ranges::any_of(requirements, is_create);
}

void check(std::span<const TableRequirement> requirements, const TableMetadata* table) {
  for (const TableRequirement& requirement : requirements) {
    if (table != nullptr) {
      std::visit([&](const auto& one) { check_one(one, *table); }, requirement);
    } else if (!is_create(requirement)) {
      fail(ErrorKind::commit_failed, "Requirement failed: table does not exist");
    }
  }
}

void check(std::span<const ViewRequirement> requirements, const ViewMetadata& view) {
  for (const ViewRequirement& requirement : requirements) check_uuid("view UUID", requirement.uuid, view.uuid);
}

}  // namespace nilas::iceberg
