#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "iceberg/table_metadata.h"
#include "iceberg/view_metadata.h"

namespace nilas::iceberg {

struct AssertCreate {};
struct AssertTableUuid {
  std::string uuid;
};
struct AssertRefSnapshotId {
  std::string ref;
  /// Nothing: the ref must be absent.
  std::optional<std::int64_t> snapshot_id;
};
struct AssertLastAssignedFieldId {
  std::int32_t id = 0;
};
struct AssertCurrentSchemaId {
  std::int32_t id = 0;
};
struct AssertLastAssignedPartitionId {
  std::int32_t id = 0;
};
struct AssertDefaultSpecId {
  std::int32_t id = 0;
};
struct AssertDefaultSortOrderId {
  std::int32_t id = 0;
};
struct AssertViewUuid {
  std::string uuid;
};

using TableRequirement =
    std::variant<AssertCreate, AssertTableUuid, AssertRefSnapshotId, AssertLastAssignedFieldId, AssertCurrentSchemaId,
                 AssertLastAssignedPartitionId, AssertDefaultSpecId, AssertDefaultSortOrderId>;
using ViewRequirement = AssertViewUuid;

/// Each reads the `requirements` array of a commit request. Throws `invalid`, also for `assert-create` beside another.
std::vector<TableRequirement> parse_table_requirements(const json::array& requirements);
std::vector<ViewRequirement> parse_view_requirements(const json::array& requirements);

/// Whether the commit creates its table.
bool asserts_create(std::span<const TableRequirement> requirements);

/// Throws `commit_failed` for the first requirement that does not hold. `table` is null when it does not exist.
void check(std::span<const TableRequirement> requirements, const TableMetadata* table);
void check(std::span<const ViewRequirement> requirements, const ViewMetadata& view);

}  // namespace nilas::iceberg
