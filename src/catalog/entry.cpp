#include "catalog/entry.h"

#include <array>

#include "base/error.h"
#include "base/ids.h"
#include "catalog/location.h"
#include "catalog/warehouse/versions.h"

namespace nilas::catalog {

std::string_view name_of(EntryKind kind) {
  return kind == EntryKind::table ? "table" : "view";
}

std::string_view name_of(EntryState state) {
  constexpr auto names =
      std::to_array<std::string_view>({"staged", "live", "dropped", "unregistered", "condemned", "loose"});
  return names.at(std::to_underlying(state));
}

EntryKind parse_entry_kind(std::string_view name) {
  if (name != "table" && name != "view") fail(ErrorKind::corrupt, "A stored table has the unknown kind '{}'", name);
  return name == "view" ? EntryKind::view : EntryKind::table;
}

EntryState parse_entry_state(std::string_view name) {
  using enum EntryState;
  for (const EntryState state : {live, staged, dropped, unregistered, condemned, loose}) {
    if (name_of(state) == name) return state;
  }
  fail(ErrorKind::corrupt, "A stored table has the unknown state '{}'", name);
}

Entry Entry::make(EntryKind kind, const Namespace& space, std::string name, const access::Caller& creator) {
  Entry entry{.id = random_uuid(), .kind = kind, .created_by = creator.user_id, .created_ms = now_ms()};
  entry.prefix = entry.id;
  entry.move_to(space, std::move(name));
  return entry;
}

void Entry::move_to(const Namespace& space, std::string new_name) {
  check_name(new_name);
  name = {space.bucket, space.levels, std::move(new_name)};
  lineage = space.lineage;
}

std::string Entry::shown_path(std::string_view stored_path) const {
  const std::optional<std::int64_t> version = is_in_warehouse() ? stored_version(stored_path) : std::nullopt;
  return version ? version_path(*version) : std::string(stored_path);
}

std::optional<std::string_view> Entry::path_of(std::string_view uri) const {
  const std::optional<Location> place = parse_location(uri);
  if (!place || place->bucket != name.bucket || !place->key.starts_with(prefix)) return std::nullopt;
  const std::string_view rest = place->key.substr(prefix.size());
  if (rest.empty()) return rest;
  return rest.front() == '/' ? std::optional(rest.substr(1)) : std::nullopt;
}

void fail_no_such_entry(EntryKind kind, const EntryName& name) {
  if (kind == EntryKind::view) fail(ErrorKind::no_such_view, "View does not exist: {}", name.dotted());
  fail(ErrorKind::no_such_table, "Table does not exist: {}", name.dotted());
}

}  // namespace nilas::catalog
