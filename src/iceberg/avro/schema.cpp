#include "iceberg/avro/schema.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/lru_cache.h"

namespace nilas::iceberg::avro {
namespace {

constexpr std::size_t known_schema_bytes = 256 * limits::kib;

std::optional<Kind> primitive_kind(std::string_view name) {
  if (name == "long" || name == "int") return Kind::integer;
  if (name == "null") return Kind::null;
  if (name == "bytes" || name == "string") return Kind::bytes;
  if (name == "boolean") return Kind::boolean;
  if (name == "float") return Kind::float32;
  if (name == "double") return Kind::float64;
  return std::nullopt;
}

std::string_view text_of(const json::value& value, std::string_view what) {
  if (!value.is_string()) refuse("The {} of an Avro type must be a string", what);
  return value.get_string();
}

std::string qualified(std::string_view name, std::string_view space) {
  return space.empty() || name.contains('.') ? std::string(name) : std::string(space).append(".").append(name);
}

std::size_t count_integers(const Node& node) {
  if (node.kind == Kind::integer) return 1;
  const bool flat =
      std::ranges::all_of(node.fields, [](const auto& field) { return field.type->kind == Kind::integer; });
  return flat ? node.fields.size() : 0;
}

class Parser {
 public:
  explicit Parser(std::deque<Node>& nodes) : nodes_(&nodes) {}

  /// `space` is the enclosing namespace.
  const Node* parse(const json::value& value, std::string_view space) {
    if (value.is_string()) return by_name(value.get_string(), space);
    if (!value.is_array()) return parse_object(value, space);
    Node node{.kind = Kind::choice};
    for (const json::value& branch : value.get_array()) {
      if (node.children.emplace_back(parse(branch, space))->kind == Kind::choice) refuse("An Avro union holds a union");
    }
    return keep(std::move(node));
  }

 private:
  const Node* by_name(std::string_view name, std::string_view space) {
    if (const auto kind = primitive_kind(name)) return keep({.kind = *kind});
    auto found = named_.find(qualified(name, space));
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) refuse("The Avro type '{}' is unknown or recursive", name);
    return found->second;
  }

  const Node* parse_object(const json::value& value, std::string_view space) {
    JsonFields fields(value, "Avro type");
    const json::value& type = fields.at("type");
    if (!type.is_string()) return parse(type, space);
    const std::string_view name = type.get_string();

    Node node;
    if (const json::value* logical = fields.find("logicalType")) {
      node.logical = *logical == "decimal" ? Logical::decimal : *logical == "uuid" ? Logical::uuid : Logical::none;
    }
    if (name == "record" || name == "fixed" || name == "enum") return parse_named(std::move(node), name, fields, space);
    if (const auto kind = primitive_kind(name)) {
      node.kind = *kind;
    } else if (name == "array") {
      node.kind = Kind::array;
      node.children = {parse(fields.at("items"), space)};
      if (node.children[0]->takes_no_bytes()) refuse("An Avro array has items of no size");
    } else if (name == "map") {
      node.kind = Kind::map;
      node.children = {parse(fields.at("values"), space)};
    } else {
      return by_name(name, space);
    }
    return keep(std::move(node));
  }

  const Node* parse_named(Node node, std::string_view type, JsonFields& fields, std::string_view space) {
    if (const json::value* own = fields.find("namespace")) space = text_of(*own, "namespace");
    const std::string name = qualified(text_of(fields.at("name"), "name"), space);
    if (name.size() > limits::name_bytes) refuse("An Avro type's name has more than {} bytes", limits::name_bytes);
    if (type == "enum") {
      node.kind = Kind::integer;
    } else if (type == "fixed") {
      const auto size = fields.required<std::int32_t>("size");
      if (size < 0) refuse("The Avro type '{}' has a negative size", name);
      node.kind = Kind::fixed;
      node.size = static_cast<std::size_t>(size);
    } else {
      const std::size_t dot = name.rfind('.');
      node.kind = Kind::record;
      node.fields = parse_fields(fields.elements("fields"), dot == std::string::npos ? "" : name.substr(0, dot));
    }
    return named_[name] = keep(std::move(node));
  }

  std::vector<RecordField> parse_fields(const json::array& declared, std::string_view space) {
    std::vector<RecordField> kept;
    std::uint32_t position = 0;
    for (const json::value& value : declared) {
      JsonFields fields(value, "Avro field");
      const json::value* id = fields.find("field-id");
      const RecordField field{
          .id = id == nullptr ? -1 : json_as<std::int32_t>(*id, "An Avro field's id"),
          .position = position++,
          .type = parse(fields.at("type"), space),
      };
      if (!field.type->takes_no_bytes()) kept.push_back(field);
    }
    return kept;
  }

  const Node* keep(Node node) {
    for (const Node* child : node.children) node.depth = std::max(node.depth, child->depth + 1);
    for (const RecordField& field : node.fields) node.depth = std::max(node.depth, field.type->depth + 1);
    if (node.depth > limits::avro_depth) refuse("An Avro schema nests more than {} levels deep", limits::avro_depth);
    node.integers = count_integers(node);
    return &nodes_->emplace_back(std::move(node));
  }

  std::deque<Node>* nodes_;
  std::map<std::string, const Node*, std::less<>> named_;
};

const Node* parse_root(std::string_view text, std::deque<Node>& nodes) {
  if (text.size() > limits::avro_schema_bytes) {
    refuse("An Avro schema has more than {} bytes", limits::avro_schema_bytes);
  }
  return Parser(nodes).parse(parse_json(text, "Avro schema"), "");
}

}  // namespace

bool Node::takes_no_bytes() const {
  return kind == Kind::null || (kind == Kind::fixed && size == 0) || (kind == Kind::record && fields.empty());
}

FileSchema::FileSchema(std::string_view text) : root_(parse_root(text, nodes_)) {}

std::shared_ptr<const FileSchema> FileSchema::shared(std::string_view text) {
  static LruCache<FileSchema> known(known_schema_bytes);
  std::shared_ptr<const FileSchema> schema = known.find(text);
  if (schema) return schema;
  schema = std::make_shared<const FileSchema>(text);
  known.put(text, schema, text.size());
  return schema;
}

}  // namespace nilas::iceberg::avro
