#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "iceberg/transform.h"

namespace nilas::iceberg {

inline constexpr std::int32_t first_partition_field_id = 1000;

struct PartitionField {
  std::int32_t source_id = 0;
  std::int32_t field_id = 0;
  std::string name;
  Transform transform;
  json::object unknown_fields;
};

/// A spec other than the table's default may name source columns that the current schema has dropped.
struct PartitionSpec {
  std::int32_t id = 0;
  std::vector<PartitionField> fields;
  json::object unknown_fields;

  /// 999 when there are no fields.
  [[nodiscard]] std::int32_t highest_field_id() const;
  /// Whether the two have the same sources, transforms and names, whatever their spec and field ids.
  [[nodiscard]] bool same_as(const PartitionSpec& other) const;
};

/// An absent `spec-id` reads as 0, and absent field ids count up from 1000. Throws `invalid`.
PartitionSpec parse_partition_spec(const json::value& value);
json::object spec_json(const PartitionSpec& spec);

/// Throws `invalid` when a field has the name of a column other than its source, or a source that the schema still has
/// does not suit its transform. Every spec of a table must pass this against the current schema.
void check_readable(const PartitionSpec& spec, const Schema& schema);
/// As `check_readable`, and each source must exist outside lists and maps. New specs and the default must pass this.
void check_writable(const PartitionSpec& spec, const Schema& schema);
/// Throws `invalid` when the two give one field id different meanings, which makes the table unreadable in Spark.
void check_field_ids_agree(const PartitionSpec& spec, const PartitionSpec& other);

}  // namespace nilas::iceberg
