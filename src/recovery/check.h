#pragma once

#include "catalog/catalog.h"
#include "recovery/finding.h"

namespace nilas::recovery {

/// What one step of a check has done.
struct CheckStep {
  std::int64_t tables = 0;
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// Of the whole check; given by the first step alone.
  std::optional<std::int64_t> total_bytes;
  std::vector<Finding> damage;
  /// Where the next step starts; nothing after the last.
  std::optional<std::string> next;
};

/// Verifies the catalog store, every stored byte, and that every file which a table refers to is there, in steps of
/// about `duration_ms`. The first starts from "". It changes nothing, and writers and maintenance may go on beside it.
CheckStep check_from(catalog::Catalog& catalog, std::string_view place, std::int64_t duration_ms = second_ms / 2);

json::object step_json(const CheckStep& step);

}  // namespace nilas::recovery
