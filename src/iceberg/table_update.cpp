#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/history_editor.h"
#include "iceberg/id_list.h"
#include "iceberg/properties.h"
#include "iceberg/update.h"

namespace nilas::iceberg {
namespace {

/// The spec keeps the ids above this one for metadata columns.
constexpr std::int32_t highest_usable_field_id = std::numeric_limits<std::int32_t>::max() - 200;

void check_field_id(std::int32_t id) {
  if (id < 0 || id > highest_usable_field_id) {
    refuse("Invalid field id {}: it must be from 0 to {}", id, highest_usable_field_id);
  }
}

template <typename Value>
bool assign(Value& target, Value value) {
  const bool changes = target != value;
  target = std::move(value);
  return changes;
}

template <typename Item>
bool remove_by_id(std::vector<Item>& items, const std::vector<std::int32_t>& ids) {
  const std::set<std::int32_t> doomed(ids.begin(), ids.end());
  return std::erase_if(items, [&](const Item& item) { return doomed.contains(id_of(item)); }) > 0;
}

/// Applies one request's updates, in order. Each `apply` returns whether it changed the table.
class TableEditor {
 public:
  TableEditor(TableMetadata& table, std::int64_t now_ms) : table_(&table), now_ms_(now_ms) {}

  bool apply(const AssignUuid& update) {
    if (update.uuid.empty()) refuse("A table's UUID cannot be empty");
    return assign(table_->uuid, update.uuid);
  }

  bool apply(const UpgradeFormatVersion& update) {
    check_supported(update.format_version);
    if (update.format_version < table_->format_version) {
      refuse("Cannot downgrade v{} table to v{}", table_->format_version, update.format_version);
    }
    return assign(table_->format_version, update.format_version);
  }

  bool apply(const SetLocation& update) { return assign(table_->location, without_trailing_slashes(update.location)); }

  bool apply(const SetProperties& update) {
    bool changed = false;
    for (const auto& [key, value] : update.updates) {
      check_table_property(key, value);
      // Were this stored, Java would read it as a change of version at each later change of properties.
      if (key != "format-version") {
        changed |= set_property(table_->properties, key, value);
      } else if (parse_integer(value) != table_->format_version) {
        refuse("Cannot set format-version as a property: use the upgrade-format-version update");
      }
    }
    return changed;
  }

  bool apply(const RemoveProperties& update) { return remove_properties(table_->properties, update.removals); }

  bool apply(const AddSchema& update) {
    const Schema& schema = update.schema;
    check_format_version(schema, table_->format_version);
    if (reuse(table_->schemas, schema, added_schema_id_)) return false;
    check_field_id(schema.lowest_field_id());
    check_field_id(schema.highest_field_id());
    added_schema_id_ = next_id(table_->schemas, 0, "schema");
    table_->schemas.push_back(schema.with_id(*added_schema_id_));
    table_->last_column_id = std::max(table_->last_column_id, schema.highest_field_id());
    return true;
  }

  bool apply(const SetCurrentSchema& update) {
    const std::int32_t id = resolve_id(update.schema_id, added_schema_id_, "schema");
    return assign(table_->current_schema_id, at_id(table_->schemas, id, "schema").id());
  }

  bool apply(const RemoveSchemas& update) {
    if (std::ranges::contains(update.schema_ids, table_->current_schema_id)) refuse("Cannot remove the current schema");
    return remove_by_id(table_->schemas, update.schema_ids);
  }

  bool apply(const AddSpec& update) {
    PartitionSpec spec = update.spec;
    check_writable(spec, table_->current_schema());
    if (reuse(table_->specs, spec, added_spec_id_)) return false;
    for (std::int32_t sequential_id = first_partition_field_id; const PartitionField& field : spec.fields) {
      check_field_id(field.field_id);
      // Java cannot work out the partition type of a table that has such a spec, so Spark could no longer read it.
      if (field.transform.kind == TransformKind::unknown) {
        refuse("Cannot partition by the unknown transform '{}'", field.transform.unknown_name);
      }
      if (table_->format_version == 1 && field.field_id != sequential_id++) {
        refuse("Spec does not use sequential IDs that are required in v1: '{}' has {}", field.name, field.field_id);
      }
    }
    for (const PartitionSpec& other : table_->specs) check_field_ids_agree(spec, other);
    added_spec_id_ = spec.id = next_id(table_->specs, 0, "partition spec");
    table_->last_partition_id = std::max(table_->last_partition_id, spec.highest_field_id());
    table_->specs.push_back(std::move(spec));
    return true;
  }

  bool apply(const SetDefaultSpec& update) {
    return assign(table_->default_spec_id, resolve_id(update.spec_id, added_spec_id_, "partition spec"));
  }

  bool apply(const RemovePartitionSpecs& update) {
    if (std::ranges::contains(update.spec_ids, table_->default_spec_id)) {
      refuse("Cannot remove the default partition spec");
    }
    return remove_by_id(table_->specs, update.spec_ids);
  }

  bool apply(const AddSortOrder& update) {
    SortOrder order = update.order;
    check_writable(order, table_->current_schema());
    if (reuse(table_->sort_orders, order, added_order_id_)) return false;
    added_order_id_ = order.id = order.fields.empty() ? 0 : next_id(table_->sort_orders, 1, "sort order");
    table_->sort_orders.push_back(std::move(order));
    return true;
  }

  bool apply(const SetDefaultSortOrder& update) {
    return assign(table_->default_sort_order_id, resolve_id(update.order_id, added_order_id_, "sort order"));
  }

  template <typename HistoryUpdate>
  bool apply(const HistoryUpdate& update) {
    if (!history_) history_.emplace(*table_, now_ms_);
    return history_->apply(update);
  }

  void finish() {
    if (history_) history_->finish();
    const std::int64_t logged_ms = table_->snapshot_log.empty() ? 0 : table_->snapshot_log.back().timestamp_ms;
    table_->last_updated_ms = std::max({now_ms_, table_->last_updated_ms, logged_ms});
    validate(*table_);
  }

 private:
  TableMetadata* table_;
  std::int64_t now_ms_;
  std::optional<std::int32_t> added_schema_id_;
  std::optional<std::int32_t> added_spec_id_;
  std::optional<std::int32_t> added_order_id_;
  std::optional<HistoryEditor> history_;
};

/// Time travel to a snapshot fails without its schema. Snapshots that already lacked theirs are let be.
void check_snapshot_schemas(const TableMetadata& table, const TableMetadata* base) {
  std::set<std::int32_t> known;
  for (const Schema& schema : table.schemas) known.insert(schema.id());
  std::set<const Snapshot*> excused;
  for (const SnapshotPtr& snapshot : table.snapshots) {
    if (!snapshot->schema_id || known.contains(*snapshot->schema_id)) continue;
    if (excused.empty() && base != nullptr) {
      for (const SnapshotPtr& old : base->snapshots) {
        if (old->schema_id && base->find_schema(*old->schema_id) == nullptr) excused.insert(old.get());
      }
    }
    if (!excused.contains(snapshot.get())) {
      refuse("Snapshot {} needs schema {}, which the table would not have", snapshot->id, *snapshot->schema_id);
    }
  }
}

/// What a commit that creates its table starts from. As in Java, the first schema, the first spec and the unsorted
/// order are in force until others are chosen.
TableMetadata empty_table(std::span<const TableUpdate> updates) {
  const auto upgrade = std::ranges::find_if(
      updates, [](const TableUpdate& update) { return std::holds_alternative<UpgradeFormatVersion>(update); });
  const bool has_version = upgrade != updates.end();
  return {
      .format_version = has_version ? std::get<UpgradeFormatVersion>(*upgrade).format_version : default_format_version,
      .current_schema_id = 0,
      .default_spec_id = 0,
      .default_sort_order_id = 0};
}

}  // namespace

std::optional<TableMetadata> apply(const TableMetadata* base, std::span<const TableUpdate> updates,
                                   std::int64_t now_ms) {
  TableMetadata table = base != nullptr ? *base : empty_table(updates);
  TableEditor editor(table, now_ms);
  bool changed = base == nullptr;
  for (const TableUpdate& update : updates) {
    changed |= std::visit([&](const auto& one) { return editor.apply(one); }, update);
  }
  if (!changed) return std::nullopt;
  if (base == nullptr && table.uuid.empty()) refuse("A commit that creates a table must assign its UUID");
  editor.finish();
  check_snapshot_schemas(table, base);
  return table;
}

}  // namespace nilas::iceberg
