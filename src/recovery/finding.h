#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.h"

/// Checking, copying and rebuilding a whole installation.
namespace nilas::recovery {

/// Something that the owner of the data should know.
struct Finding {
  /// As the command line spells it; empty when it is about no one table.
  std::string table;
  /// Sentences that name the file.
  std::string problem;

  bool operator==(const Finding&) const = default;
};

inline json::array findings_json(const std::vector<Finding>& findings) {
  json::array items;
  for (const Finding& each : findings)
    items.emplace_back(json::object{{"table", each.table}, {"problem", each.problem}});
  return items;
}

/// Says how many of the bytes have been dealt with.
using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

}  // namespace nilas::recovery
