#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/id_list.h"
#include "iceberg/properties.h"
#include "iceberg/update.h"

namespace nilas::iceberg {
namespace {

constexpr std::string_view history_size_key = "version.history.num-entries";
constexpr std::int64_t default_history_size = 10;
constexpr std::string_view drop_dialect_key = "replace.drop-dialect.allowed";

void check_representations(const ViewVersion& version) {
  if (version.representations.empty()) refuse("Invalid view version: it has no query");
  for (const ViewRepresentation& representation : version.representations) {
    if (!representation.is_sql()) refuse("Invalid view version: unsupported representation '{}'", representation.type);
  }
  const std::vector<std::string> dialects = version.dialects();
  const auto repeat = std::ranges::adjacent_find(dialects);
  if (repeat != dialects.end()) refuse("Invalid view version: Cannot add multiple queries for dialect {}", *repeat);
}

void check_dialects_kept(const ViewVersion& previous, const ViewVersion& next) {
  const std::vector<std::string> before = previous.dialects();
  const std::vector<std::string> after = next.dialects();
  if (std::ranges::includes(after, before)) return;
  refuse("Cannot replace view due to loss of view dialects ({}=false):\nPrevious dialects: [{}]\nNew dialects: [{}]",
         drop_dialect_key, join(before, ", "), join(after, ", "));
}

void check_view_property(std::string_view key, std::string_view value) {
  if (key != history_size_key) return;
  const std::int64_t size = parse_integer(value).value_or(0);
  if (size <= 0 || !std::in_range<std::int32_t>(size)) refuse("{} must be positive but was {}", key, value);
}

/// Applies one request's updates, in order. Each `apply` returns whether it changed the view.
class ViewEditor {
 public:
  ViewEditor(ViewMetadata& view, std::int64_t now_ms) : view_(&view), now_ms_(now_ms) {}

  [[nodiscard]] bool apply(const AssignUuid& update) const {
    if (update.uuid != view_->uuid) refuse("Cannot reassign uuid");
    return false;
  }

  static bool apply(const UpgradeFormatVersion& update) {
    check_view_format(update.format_version);
    return false;
  }

  bool apply(const SetLocation& update) { return std::exchange(view_->location, update.location) != update.location; }

  bool apply(const SetProperties& update) {
    bool changed = false;
    for (const auto& [key, value] : update.updates) {
      check_view_property(key, value);
      changed |= set_property(view_->properties, key, value);
    }
    return changed;
  }

  bool apply(const RemoveProperties& update) { return remove_properties(view_->properties, update.removals); }

  bool apply(const AddSchema& update) {
    if (reuse(view_->schemas, update.schema, added_schema_id_)) return false;
    added_schema_id_ = next_id(view_->schemas, 0, "schema");
    view_->schemas.push_back(update.schema.with_id(*added_schema_id_));
    return true;
  }

  bool apply(const AddViewVersion& update) {
    ViewVersion version = update.version;
    version.schema_id = at_id(view_->schemas, resolve_id(version.schema_id, added_schema_id_, "schema"), "schema").id();
    check_representations(version);
    if (reuse(view_->versions, version, added_version_id_)) return false;
    added_version_id_ = version.id = next_id(view_->versions, version.id, "view version");
    new_version_ids_.insert(version.id);
    view_->versions.push_back(std::move(version));
    return true;
  }

  bool apply(const SetCurrentViewVersion& update) {
    const std::int32_t id = resolve_id(update.version_id, added_version_id_, "view version");
    const ViewVersion& version = at_id(view_->versions, id, "view version");
    if (std::exchange(view_->current_version_id, id) == id) return false;
    log_entry_ = {.timestamp_ms = new_version_ids_.contains(id) ? version.timestamp_ms : now_ms_, .version_id = id};
    return true;
  }

  void finish() {
    if (log_entry_) view_->version_log.push_back(*log_entry_);
    expire_versions();
    validate(*view_);
  }

 private:
  /// Keeps the current version and those with the highest ids, and never so few that one just added must go.
  void expire_versions() {
    std::set<std::int32_t> kept = new_version_ids_;
    kept.insert(view_->current_version_id);
    const std::int64_t wanted = integer_property(view_->properties, history_size_key, default_history_size);
    auto ids = view_->versions | std::views::transform(&ViewVersion::id) | std::ranges::to<std::vector>();
    std::ranges::sort(ids, std::greater());
    for (auto id = ids.begin(); id != ids.end() && std::ssize(kept) < wanted; ++id) kept.insert(*id);
    if (std::erase_if(view_->versions, [&](const ViewVersion& version) { return !kept.contains(version.id); }) == 0) {
      return;
    }
    erase_through_last(view_->version_log,
                       [&](const VersionLogEntry& entry) { return !kept.contains(entry.version_id); });
  }

  ViewMetadata* view_;
  std::int64_t now_ms_;
  std::optional<std::int32_t> added_schema_id_;
  std::optional<std::int32_t> added_version_id_;
  std::set<std::int32_t> new_version_ids_;
  std::optional<VersionLogEntry> log_entry_;
};

}  // namespace

std::optional<ViewMetadata> apply(const ViewMetadata& base, std::span<const ViewUpdate> updates, std::int64_t now_ms) {
  ViewMetadata view = base;
  ViewEditor editor(view, now_ms);
  bool changed = false;
  for (const ViewUpdate& update : updates) {
    changed |= std::visit([&](const auto& one) { return editor.apply(one); }, update);
  }
  if (!changed) return std::nullopt;
  editor.finish();
  if (!base.versions.empty() && !boolean_property(view.properties, drop_dialect_key, false)) {
    check_dialects_kept(base.current_version(), view.current_version());
  }
  return view;
}

}  // namespace nilas::iceberg
