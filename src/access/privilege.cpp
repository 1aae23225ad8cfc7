#include "access/privilege.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/text.h"

namespace nilas::access {
namespace {

constexpr std::array<std::string_view, 9> privilege_names{
    "describe", "select", "update", "alter", "drop", "create-namespace", "create-table", "create-view", "grant"};

}  // namespace

std::vector<Privilege> Privileges::list() const {
  std::vector<Privilege> privileges;
  for (std::size_t i = 0; i < privilege_names.size(); ++i) {
    if (has(static_cast<Privilege>(i))) privileges.push_back(static_cast<Privilege>(i));
  }
  return privileges;
}

std::vector<std::string> Privileges::names() const {
  std::vector<std::string> spelled;
  for (const Privilege privilege : list()) spelled.emplace_back(name_of(privilege));
  return spelled;
}

std::string_view name_of(Privilege privilege) {
  return privilege_names.at(std::to_underlying(privilege));
}

Privileges parse_privileges(std::string_view name) {
  std::string spelled = to_lower(trim(name));
  std::ranges::replace_if(spelled, [](char c) { return c == '_' || c == ' '; }, '-');
  if (spelled == "reader" || spelled == "data-reader") return reader;
  if (spelled == "editor" || spelled == "data-editor") return editor;
  if (spelled == "all") return all_privileges;
  const auto* found = std::ranges::find(privilege_names, spelled);
  if (found == privilege_names.end()) {
    refuse("'{}' is not a privilege. Use reader, editor, all, or one of: {}", name, fmt::join(privilege_names, ", "));
  }
  return {static_cast<Privilege>(found - privilege_names.begin())};
}

}  // namespace nilas::access
