#include "worker/parquet/projection.h"

#include <unordered_map>

#include <parquet/schema.h>

#include "base/error.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/json_value.h"
#include "worker/parquet/name_mapping.h"

namespace nilas::worker {
namespace {

using iceberg::Field;
using iceberg::TypeKind;
using parquet::schema::GroupNode;
using parquet::schema::Node;

[[noreturn]] void fail_unlike(const Field& field) {
  fail(ErrorKind::unsupported, "its column {} is not a {}", field.name, type_name(field.type));
}

const GroupNode& as_group(const Node& node, const Field& field) {
  if (!node.is_group()) fail_unlike(field);
  return static_cast<const GroupNode&>(node);
}

/// The one repeated field of a list or map.
const Node& repeated_part(const Node& node, const Field& field) {
  const GroupNode& group = as_group(node, field);
  if (group.field_count() != 1 || !group.field(0)->is_repeated()) fail_unlike(field);
  return *group.field(0);
}

/// Older writers made the repeated field itself the element; Parquet's rules say when.
const Node& list_element(const Node& list, const Field& field) {
  const Node& repeated = repeated_part(list, field);
  if (!repeated.is_group()) return repeated;
  const GroupNode& group = as_group(repeated, field);
  const bool wraps = group.field_count() == 1 && !group.field(0)->is_repeated() && group.name() != "array" &&
                     group.name() != list.name() + "_tuple";
  return wraps ? *group.field(0) : repeated;
}

const Node& first_leaf(const Node& node) {
  if (!node.is_group()) return node;
  const auto& group = static_cast<const GroupNode&>(node);
  if (group.field_count() == 0) fail(ErrorKind::unsupported, "its column {} is an empty group", node.name());
  return first_leaf(*group.field(0));
}

iceberg::Value absent_value(const Field& field, const Identities& identities) {
  if (const auto* identity = iceberg::find_column(identities, field.id)) {
    return *identity ? iceberg::copy_of(iceberg::decode_value(field.type.kind, **identity)) : iceberg::Value();
  }
  if (field.initial_default.is_null()) return {};
  std::optional<iceberg::Value> value = parse_value(field.type, field.initial_default);
  if (!value) fail(ErrorKind::unsupported, "it lacks the column {}, whose default cannot be read", field.name);
  return std::move(*value);
}

/// Lines up the definition levels of a file's column and of a leaf, on the way down to both.
class LevelMap {
 public:
  /// A step at which either side may be null, or empty.
  void descend(bool in_file, bool in_leaf) {
    if (in_file) defs_.push_back(in_leaf ? level_ : forbidden_level);
    if (in_leaf) ++level_;
  }

  /// `below` is the leaf's level wherever the file has come this far.
  std::vector<Level> finish(std::size_t file_levels, Level below) && {
    defs_.resize(file_levels, below);
    return std::move(defs_);
  }

  [[nodiscard]] Level level() const { return level_; }

 private:
  std::vector<Level> defs_;
  Level level_ = 0;
};

class ColumnMatcher {
 public:
  ColumnMatcher(const parquet::SchemaDescriptor& file, const iceberg::TableMetadata& table,
                const Identities& identities)
      : file_(file), identities_(identities) {
    const GroupNode& root = *file.group_node();
    for (int i = 0; i < root.field_count(); ++i) {
      if (root.field(i)->field_id() >= 0) return;
    }
    mapping_ = name_mapping_of(table);
  }

  LeafSource match(const Leaf& leaf) {
    Place place{file_.group_node(), mapping_ ? &*mapping_ : nullptr};
    const Field* holder = nullptr;
    LevelMap levels;
    Level max_rep = 0;
    for (const Step& step : leaf.path) {
      const Place next = find(place, holder, *step.field);
      if (next.node == nullptr) {
        if (holder != nullptr) require_a_member(place, *holder);
        return absent(leaf, step, *place.node, std::move(levels), max_rep);
      }
      const bool is_bare_element = holder != nullptr && repeats(holder->type) && next.node->parent() == place.node;
      if (next.node->is_repeated() && !is_bare_element) fail_unlike(*step.field);
      levels.descend(next.node->is_optional(), !step.required);
      if (repeats(step.field->type)) {
        levels.descend(true, true);
        ++max_rep;
      }
      place = next;
      holder = step.field;
    }
    if (place.node->is_group()) fail_unlike(leaf.field());
    const int column = file_.ColumnIndex(*place.node);
    return {column, true, max_rep, std::move(levels).finish(levels_of(column), leaf.shape.max_def)};
  }

 private:
  struct Place {
    const Node* node = nullptr;
    const NameMapping* mapping = nullptr;
  };

  [[nodiscard]] std::size_t levels_of(int column) const { return file_.Column(column)->max_definition_level() + 1U; }

  Place find(const Place& place, const Field* holder, const Field& field) {
    const NameMapping* mapping = place.mapping != nullptr ? place.mapping->find(field.id) : nullptr;
    if (holder == nullptr) return {find_member(*file_.group_node(), place.mapping, field.id), mapping};
    if (holder->type.kind == TypeKind::structure) {
      return {find_member(as_group(*place.node, *holder), place.mapping, field.id), mapping};
    }
    const Node& part = find_part(*place.node, *holder, field);
    if (!mapping_ && field.id >= 0 && part.field_id() >= 0 && part.field_id() != field.id) fail_unlike(*holder);
    return {&part, mapping};
  }

  /// Within a list, map or variant, whose parts go by position or name.
  static const Node& find_part(const Node& node, const Field& holder, const Field& field) {
    if (holder.type.kind == TypeKind::list) return list_element(node, holder);
    if (holder.type.kind == TypeKind::map) {
      const GroupNode& pair = as_group(repeated_part(node, holder), holder);
      if (pair.field_count() != 2) fail_unlike(holder);
      return *pair.field(&field == holder.type.fields.data() ? 0 : 1);
    }
    const GroupNode& variant = as_group(node, holder);
    if (variant.FieldIndex("typed_value") >= 0) {
      fail(ErrorKind::unsupported, "its variant column {} is shredded", holder.name);
    }
    const int index = variant.FieldIndex(field.name);
    if (index < 0) fail_unlike(holder);
    return *variant.field(index);
  }

  const Node* find_member(const GroupNode& group, const NameMapping* mapping, std::int32_t id) {
    const auto [members, is_new] = members_.try_emplace(&group);
    for (int i = 0; is_new && i < group.field_count(); ++i) {
      const Node& member = *group.field(i);
      const NameMapping* mapped = mapping != nullptr ? mapping->find(member.name()) : nullptr;
      const std::int32_t member_id = mapped != nullptr ? mapped->field_id.value_or(-1) : member.field_id();
      if (!mapping_ && member_id < 0) fail(ErrorKind::unsupported, "its column {} has no field id", member.name());
      // A column of Parquet's null type, which some writers make for `unknown`, is as good as absent.
      if (member_id < 0 || (member.logical_type() && member.logical_type()->is_null())) continue;
      if (!members->second.emplace(member_id, &member).second) {
        fail(ErrorKind::unsupported, "it has two columns with the field id {}", member_id);
      }
    }
    const auto found = members->second.find(id);
    return found == members->second.end() ? nullptr : found->second;
  }

  /// Java reads a struct with none of its present fields as null, and others as a struct of nulls. No file that held
  /// those fields would read as before in both.
  void require_a_member(const Place& place, const Field& holder) {
    const auto is_in_file = [&](const Field& member) { return find(place, &holder, member).node != nullptr; };
    if (std::ranges::any_of(holder.type.fields, is_in_file)) return;
    fail(ErrorKind::unsupported, "every field of its struct {} has been replaced since", holder.name);
  }

  /// The file has `holder`, the root or a struct, but not the field of `step`.
  [[nodiscard]] LeafSource absent(const Leaf& leaf, const Step& step, const Node& holder, LevelMap levels,
                                  Level max_rep) const {
    LeafSource source{.max_rep = max_rep};
    if (&step == &leaf.path.back()) source.constant = absent_value(leaf.field(), identities_);
    if (&holder != file_.group_node()) source.column = file_.ColumnIndex(first_leaf(holder));
    const Level null = step.required ? forbidden_level : levels.level();
    source.defs = std::move(levels).finish(source.column ? levels_of(*source.column) : 1,
                                           iceberg::is_null(source.constant) ? null : leaf.shape.max_def);
    return source;
  }

  const parquet::SchemaDescriptor& file_;
  const Identities& identities_;
  /// Only for a file without ids.
  std::optional<NameMapping> mapping_;
  std::unordered_map<const GroupNode*, std::unordered_map<std::int32_t, const Node*>> members_;
};

}  // namespace

std::vector<LeafSource> project(const parquet::SchemaDescriptor& file, std::span<const Leaf> leaves,
                                const iceberg::TableMetadata& table, const Identities& identities) {
  ColumnMatcher matcher(file, table, identities);
  std::vector<LeafSource> sources;
  sources.reserve(leaves.size());
  for (const Leaf& leaf : leaves) sources.push_back(matcher.match(leaf));
  return sources;
}

}  // namespace nilas::worker
