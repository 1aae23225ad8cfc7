#include "api/hive/call.h"

#include <algorithm>

#include <fnmatch.h>

#include "base/text.h"
#include "catalog/entry_rows.h"

namespace nilas::api::hive {

catalog::Namespace Call::database(const std::string& name) const {
  const auto exact =
      catalog.store.read([&](sql::Session& session) { return catalog::find_namespace(session, bucket.name, {name}); });
  return exact ? *exact : catalog::get_namespace(catalog, bucket.name, {to_lower(name)});
}

std::optional<catalog::Entry> Call::find_table(const std::string& database_name, const std::string& name) const {
  const catalog::Levels levels = database(database_name).levels;
  return catalog::find_entry(catalog, {bucket.name, levels, name}).or_else([&] {
    return catalog::find_entry(catalog, {bucket.name, levels, to_lower(name)});
  });
}

bool matches(std::string_view pattern, std::string_view name) {
  return std::ranges::any_of(split(pattern, '|'), [&](std::string_view choice) {
    return choice == ".*" || ::fnmatch(std::string(trim(choice)).c_str(), std::string(name).c_str(), FNM_CASEFOLD) == 0;
  });
}

}  // namespace nilas::api::hive
