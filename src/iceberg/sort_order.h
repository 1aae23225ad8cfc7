#pragma once

#include <cstdint>
#include <vector>

#include "iceberg/schema.h"
#include "iceberg/transform.h"

namespace nilas::iceberg {

struct SortField {
  std::int32_t source_id = 0;
  Transform transform;
  bool ascending = true;
  bool nulls_first = true;
  json::object unknown_fields;

  bool operator==(const SortField&) const = default;
};

/// In a table, the order without fields, and no other, has id 0.
struct SortOrder {
  std::int32_t id = 0;
  std::vector<SortField> fields;
  json::object unknown_fields;

  [[nodiscard]] bool same_as(const SortOrder& other) const { return fields == other.fields; }
};

/// An absent `order-id` reads as 0. Throws `invalid`.
SortOrder parse_sort_order(const json::value& value);
json::object order_json(const SortOrder& order);

/// Throws `invalid` unless each source is a column that its transform takes. New orders and the default must pass this.
void check_writable(const SortOrder& order, const Schema& schema);

}  // namespace nilas::iceberg
