#include "api/admin/names.h"

#include "base/error.h"

namespace nilas::api::admin {

std::string parse_bucket_name(std::string_view text) {
  const std::vector<std::string> parts = catalog::parse_spelled(text);
  if (parts.size() != 1) refuse("'{}' is not a bucket's name, which has no dots", text);
  return parts.front();
}

std::pair<std::string, catalog::Levels> parse_namespace_name(std::string_view text) {
  const std::vector<std::string> parts = catalog::parse_spelled(text);
  if (parts.size() < 2) refuse("Name a namespace as BUCKET.NAMESPACE, such as lake.default, not '{}'", text);
  catalog::Levels levels(parts.begin() + 1, parts.end());
  catalog::check_levels(levels);
  return {parts.front(), std::move(levels)};
}

catalog::EntryName parse_entry_name(std::string_view text) {
  const std::vector<std::string> parts = catalog::parse_spelled(text);
  if (parts.size() < 3) refuse("Name a table as BUCKET.NAMESPACE.TABLE, such as lake.default.events, not '{}'", text);
  catalog::EntryName name{parts.front(), {parts.begin() + 1, parts.end() - 1}, parts.back()};
  catalog::check_levels(name.levels);
  catalog::check_name(name.name);
  return name;
}

catalog::EntryName parse_new_name(catalog::EntryName old, std::string_view text) {
  const std::vector<std::string> parts = catalog::parse_spelled(text);
  if (parts.size() > 1) return parse_entry_name(text);
  old.name = parts.front();
  return old;
}

}  // namespace nilas::api::admin
