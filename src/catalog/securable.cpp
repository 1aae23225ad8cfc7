#include "catalog/securable.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/ids.h"
#include "base/text.h"
#include "catalog/entry_rows.h"

namespace nilas::catalog {
namespace {

constexpr auto kinds = std::to_array<std::string_view>({"bucket", "namespace", "table", "view"});

Securable securable_of(const Entry& entry) {
  return {entry.resource(), name_of(entry.kind), entry.state};
}

std::vector<Securable> all_named(sql::Session& session, std::string_view name) {
  std::vector<Securable> found;
  if (is_uuid(name)) {
    if (std::optional<Securable> one = find_securable_by_id(session, to_lower(name))) found.push_back(std::move(*one));
    return found;
  }
  Levels levels = parse_spelled(name);
  const std::optional<Bucket> bucket = find_bucket(session, levels.front());
  if (!bucket) return found;
  levels.erase(levels.begin());
  if (levels.empty()) return {{bucket->resource(), "bucket"}};

  check_levels({levels.begin(), levels.end() - (levels.size() > 1 ? 1 : 0)});
  check_name(levels.back());
  if (const auto space = find_namespace(session, bucket->name, levels))
    found.push_back({space->resource(), "namespace"});
  const std::string last = std::move(levels.back());
  levels.pop_back();
  for (const Entry& entry : select_entries(session, "bucket = ?1 AND namespace = ?2 AND name = ?3 AND state = 'live'",
                                           {bucket->name, joined(levels), last})) {
    found.push_back(securable_of(entry));
  }
  return found;
}

}  // namespace

access::Privileges Securable::applicable(access::Privileges privileges) const {
  if (kind == "bucket" || kind == "namespace") return privileges;
  return privileges & (access::entry_editor | access::Privileges{access::Privilege::grant});
}

std::optional<Securable> find_securable_by_id(sql::Session& session, std::string_view id) {
  if (const std::optional<Entry> entry = find_entry_by_id(session, id)) return securable_of(*entry);
  if (const auto space = find_namespace_by_id(session, id)) return Securable{space->resource(), "namespace"};
  return session.one("SELECT id, name FROM buckets WHERE id = ?1", {id},
                     [](sql::Row& row) { return Securable{{row.text(), row.text()}, "bucket"}; });
}

void check_kind(std::string_view kind) {
  if (!std::ranges::contains(kinds, kind)) refuse("The kind must be bucket, namespace, table or view, not '{}'", kind);
}

Securable get_securable(sql::Session& session, std::string_view name, std::optional<std::string_view> kind) {
  if (kind) check_kind(*kind);
  std::vector<Securable> found = all_named(session, trim(name));
  if (kind) std::erase_if(found, [&](const Securable& each) { return each.kind != *kind; });
  if (found.empty()) {
    fail(ErrorKind::not_found,
         "There is no {} named {}. One in the trash goes by its id, which 'nilas grant list' shows.",
         kind.value_or("bucket, namespace, table or view"), name);
  }
  if (found.size() > 1) {
    refuse("{0} names both a namespace and a {1}. Say which, with --kind namespace or --kind {1}.", name,
           found.back().kind);
  }
  return std::move(found.front());
}

}  // namespace nilas::catalog
