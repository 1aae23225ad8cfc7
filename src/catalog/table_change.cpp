#include "catalog/table_change.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "catalog/added_files.h"
#include "catalog/entry_rows.h"
#include "catalog/location.h"
#include "catalog/warehouse/paths.h"
#include "iceberg/ancestry.h"

namespace nilas::catalog {
namespace {

using iceberg::TableMetadata;
using iceberg::TableUpdate;

template <typename... Kinds>
bool is_any_of(const TableUpdate& update) {
  return (std::holds_alternative<Kinds>(update) || ...);
}

std::optional<Entry> find_named_row(Catalog& catalog, const TableUpdate& update) {
  if (const auto* assign = std::get_if<iceberg::AssignUuid>(&update))
    return find_entry_by_id(catalog, to_lower(assign->uuid));
  const auto* set = std::get_if<iceberg::SetLocation>(&update);
  const std::optional<Location> place = set != nullptr ? parse_location(set->location) : std::nullopt;
  return place ? find_owner(catalog, place->bucket, place->key) : std::nullopt;
}

bool is_in_history(const TableMetadata& table, std::string_view ref_name, std::int64_t snapshot_id) {
  const auto ref = table.refs.find(ref_name);
  return ref != table.refs.end() && iceberg::descends_from(table, ref->second.snapshot_id, snapshot_id);
}

/// Whether the updates are a data commit that the table holds already. A client that is refused a repeat of its own
/// commit would take its files for garbage.
bool is_repeat(const TableMetadata& table, std::span<const TableUpdate> updates) {
  const auto took_effect = [&](const TableUpdate& update) {
    if (const auto* add = std::get_if<iceberg::AddSnapshot>(&update)) {
      const iceberg::Snapshot* known = table.find_snapshot(add->snapshot->id);
      return known != nullptr && known->json_text == add->snapshot->json_text;
    }
    const auto* set = std::get_if<iceberg::SetSnapshotRef>(&update);
    return set != nullptr && is_in_history(table, set->name, set->ref.snapshot_id);
  };
  return std::ranges::any_of(updates, is_any_of<iceberg::AddSnapshot>) && std::ranges::all_of(updates, took_effect);
}

/// The server chooses the location, and a new table's id if the client names none.
std::vector<TableUpdate> under_our_location(const Entry& entry, std::span<const TableUpdate> updates, bool creates) {
  std::vector<TableUpdate> result(updates.begin(), updates.end());
  std::erase_if(result, is_any_of<iceberg::SetLocation>);
  if (creates) {
    result.emplace_back(iceberg::SetLocation{entry.location()});
    if (std::ranges::none_of(result, is_any_of<iceberg::AssignUuid>))
      result.emplace_back(iceberg::AssignUuid{entry.id});
  }
  return result;
}

}  // namespace

Entry reservation_for(Catalog& catalog, const access::Caller& creator, const Namespace& space, std::string name,
                      std::span<const TableUpdate> updates) {
  std::string_view location;
  for (const TableUpdate& update : updates) {
    if (const auto* set = std::get_if<iceberg::SetLocation>(&update)) location = set->location;
    std::optional<Entry> staged = find_named_row(catalog, update);
    if (staged && staged->state == EntryState::staged && staged->name.bucket == space.bucket &&
        staged->created_by == creator.user_id) {
      staged->move_to(space, std::move(name));
      return std::move(*staged);
    }
  }
  return new_entry(catalog, EntryKind::table, space, std::move(name), creator, location);
}

access::Privileges privileges_for(std::span<const TableUpdate> updates) {
  using namespace iceberg;
  access::Privileges needed{access::Privilege::select};
  for (const TableUpdate& update : updates) {
    const bool is_data = is_any_of<AddSnapshot, SetSnapshotRef, SetStatistics, RemoveStatistics, SetPartitionStatistics,
                                   RemovePartitionStatistics, AddEncryptionKey>(update);
    needed = needed | access::Privileges{is_data ? access::Privilege::update : access::Privilege::alter};
  }
  return updates.empty() ? needed | access::Privileges{access::Privilege::update} : needed;
}

TableDraft::TableDraft(Catalog& catalog, const Entry& seen) : catalog_(&catalog), draft_{.entry = seen} {
  if (seen.revision == 0 || seen.state == EntryState::staged) {
    if (const auto other = find_entry(catalog, seen.name); other && other->kind == EntryKind::table) {
      fail(ErrorKind::already_exists, "Requirement failed: table already exists: {}", seen.name.dotted());
    }
    if (seen.revision != 0 && find_entry_by_id(catalog, seen.id).value_or(Entry{}).revision != seen.revision) {
      refuse("The staged table {} has been committed already, or has expired", seen.name.dotted());
    }
    draft_.entry.state = EntryState::live;
    return;
  }
  std::optional<Entry> now = find_entry_by_id(catalog, seen.id);
  if (!now || now->state != EntryState::live) fail_no_such_entry(seen.kind, seen.name);
  Loaded loaded = load(catalog, std::move(*now));
  draft_.entry = std::move(loaded.entry);
  base_ = draft_.metadata = std::move(loaded.metadata);
}

const TableMetadata* TableDraft::current() const {
  if (next_) return &*next_;
  return base_ ? &base_->table() : nullptr;
}

void TableDraft::apply(const TableChange& change) {
  const Entry& entry = draft_.entry;
  if (change.table.name != entry.name) fail_no_such_entry(EntryKind::table, change.table.name);
  const TableMetadata* before = current();
  if (before != nullptr && is_repeat(*before, change.updates)) return;

  iceberg::check(change.requirements, before);
  std::optional<TableMetadata> after =
      iceberg::apply(before, under_our_location(entry, change.updates, before == nullptr), now_ms());
  if (!after) return;
  if (before != nullptr && !before->uuid.empty() && !equals_ignoring_case(after->uuid, before->uuid)) {
    refuse("A table's UUID cannot be changed");
  }
  check_write_paths(entry, after->properties);
  const std::vector<std::string> added = added_files(*catalog_, entry, before, *after);
  draft_.needed_paths.insert(draft_.needed_paths.end(), added.begin(), added.end());
  next_ = std::move(after);
}

Draft TableDraft::finish() && {
  if (next_) {
    if (base_) iceberg::supersede(*next_, draft_.entry.metadata_location(), base_->table().last_updated_ms);
    draft_.write(std::move(*next_));
  }
  return std::move(draft_);
}

}  // namespace nilas::catalog
