#include "iceberg/manifest/partition_codec.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "iceberg/manifest/avro_types.h"
#include "iceberg/manifest/record_fields.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/decimal.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

Value from_bytes(const avro::Node& type, std::string_view bytes) {
  if (type.logical == avro::Logical::decimal) {
    if (const auto unscaled = decode_unscaled(bytes)) return *unscaled;
    avro::Decoder::damaged("a decimal has an impossible size");
  }
  if (type.logical == avro::Logical::uuid && bytes.size() != 16) {
    if (auto uuid = parse_uuid(bytes)) return *std::move(uuid);
    avro::Decoder::damaged("a UUID is malformed");
  }
  return std::string(bytes);
}

Value read_value(avro::Decoder& in, const avro::Node& declared) {
  const avro::Node& type = in.branch(declared);
  switch (type.kind) {
    case avro::Kind::null: return {};
    case avro::Kind::boolean: return in.raw(1)[0] != 0;
    case avro::Kind::integer: return in.integer();
    case avro::Kind::float32: return copy_of(decode_value(TypeKind::float32, in.raw(4)));
    case avro::Kind::float64: return copy_of(decode_value(TypeKind::float64, in.raw(8)));
    case avro::Kind::bytes: return from_bytes(type, in.bytes());
    case avro::Kind::fixed: return from_bytes(type, in.raw(type.size));
    default: avro::Decoder::damaged("a partition value is not a primitive");
  }
}

/// Avro's names are letters, digits and underscores, and do not start with a digit.
std::string avro_name(std::string_view name) {
  std::string safe = name.empty() || (name[0] >= '0' && name[0] <= '9') ? "_" : "";
  for (const char letter : name) {
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                       (letter >= '0' && letter <= '9') || letter == '_';
    safe += plain ? std::string(1, letter) : fmt::format("_x{:X}", static_cast<std::uint8_t>(letter));
  }
  return safe;
}

json::object fixed_type(std::int32_t field_id, std::size_t size) {
  return {{"type", "fixed"}, {"name", fmt::format("fixed_{}", static_cast<std::uint32_t>(field_id))}, {"size", size}};
}

json::value timestamp_type(std::string_view logical, bool zoned) {
  return json::object{{"type", "long"}, {"logicalType", logical}, {"adjust-to-utc", zoned}};
}

json::value value_type(const Type& type, std::int32_t field_id) {
  using enum TypeKind;
  switch (type.kind) {
    case boolean:
    case int32:
    case int64:
    case float32:
    case float64:
    case string: return json::string(type_name(type));
    case date: return json::object{{"type", "int"}, {"logicalType", "date"}};
    case time: return json::object{{"type", "long"}, {"logicalType", "time-micros"}};
    case timestamp:
    case timestamptz: return timestamp_type("timestamp-micros", type.kind == timestamptz);
    case timestamp_ns:
    case timestamptz_ns: return timestamp_type("timestamp-nanos", type.kind == timestamptz_ns);
    case fixed: return fixed_type(field_id, static_cast<std::size_t>(type.length));
    case uuid: {
      json::object avro = fixed_type(field_id, 16);
      avro["logicalType"] = "uuid";
      return avro;
    }
    case decimal: {
      json::object avro = fixed_type(field_id, decimal_bytes(type.precision));
      avro.insert({{"logicalType", "decimal"}, {"precision", type.precision}, {"scale", type.scale}});
      return avro;
    }
    case binary:
    case geometry:
    case geography: return "bytes";
    // Only null fits any other type. The spec lets `void` be an int.
    default: return "int";
  }
}

void write_value(avro::Encoder& out, const Type& type, const ValueView& value) {
  if (!out.present(!is_null(value))) return;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    out.integer(*integer);
  } else if (const auto* unscaled = std::get_if<Int128>(&value)) {
    out.raw(encode_unscaled(*unscaled, decimal_bytes(type.precision)));
  } else if (const auto* bytes = std::get_if<std::string_view>(&value);
             bytes != nullptr && type.kind != TypeKind::uuid && type.kind != TypeKind::fixed) {
    out.bytes(*bytes);
  } else {
    out.raw(encode_value(type, value));
  }
}

}  // namespace

PartitionDecoder::PartitionDecoder(const avro::Node& type, const PartitionSpec& spec)
    : type_(&type), record_(&record_with(type, {})) {
  std::map<std::int32_t, std::size_t> by_id;
  for (std::size_t place = 0; place < spec.fields.size(); ++place) by_id[spec.fields[place].field_id] = place;
  const bool ids_match =
      std::ranges::all_of(record_->fields, [&](const auto& field) { return by_id.contains(field.id); });
  for (const avro::RecordField& field : record_->fields) {
    places_.push_back(ids_match ? by_id[field.id] : field.position);
    if (places_.back() >= spec.fields.size()) refuse("Its partition fields are not those of spec {}", spec.id);
  }
}

void PartitionDecoder::read(avro::Decoder& in, std::vector<Value>& values) const {
  if (places_.empty()) return in.skip(*type_);
  enter_record(in, *type_, *record_);
  for (std::size_t i = 0; i < places_.size(); ++i) values[places_[i]] = read_value(in, *record_->fields[i].type);
}

json::value partition_avro_type(const PartitionSpec& spec, std::span<const Type> types) {
  json::array fields;
  std::set<std::string> names;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const PartitionField& field = spec.fields[i];
    std::string name = avro_name(field.name);
    while (!names.insert(name).second) name += '_';
    json::object avro = avro_types::optional(name, field.field_id, value_type(types[i], field.field_id));
    if (name != field.name) avro["iceberg-field-name"] = field.name;
    fields.push_back(std::move(avro));
  }
  return avro_types::record("r102", std::move(fields));
}

void write_partition(avro::Encoder& out, std::span<const Type> types, std::span<const Value> values) {
  for (std::size_t i = 0; i < types.size(); ++i) write_value(out, types[i], view_of(values[i]));
}

}  // namespace nilas::iceberg
