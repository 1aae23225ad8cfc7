#include "iceberg/scan/file_json.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/json_writer.h"
#include "iceberg/values/json_value.h"

namespace nilas::iceberg {
namespace {

constexpr std::array<std::string_view, 3> content_names = {"data", "position-deletes", "equality-deletes"};

void append_text(std::string_view text, std::string& out) {
  // Without an early exit, so that the compiler can test many bytes at once.
  unsigned char special = 0;
  for (const char letter : text) {
    special |= static_cast<unsigned char>(static_cast<int>(static_cast<signed char>(letter) < ' ') |
                                          static_cast<int>(letter == '"') | static_cast<int>(letter == '\\'));
  }
  if (special == 0) {
    out.append(1, '"').append(text).push_back('"');
    return;
  }
  if (!is_utf8(text)) refuse("A manifest holds text that is not UTF-8: {}", printable(text));
  append_string(text, out);
}

void append_key(std::string_view key, std::string& out) {
  out.append(",\"").append(key).append("\":");
}

void append_field(std::string_view key, std::optional<std::int64_t> value, std::string& out) {
  if (!value) return;
  append_key(key, out);
  append_number(*value, out);
}

template <typename Integer>
void append_list(std::string_view key, const std::vector<Integer>& values, std::string& out) {
  if (values.empty()) return;
  append_key(key, out);
  char separator = '[';
  for (const Integer value : values) {
    out += std::exchange(separator, ',');
    append_number(value, out);
  }
  out += ']';
}

template <typename T>
void append_map(std::string_view key, T ColumnStats::* member, const FileStats& file,
                std::span<const std::int32_t> columns, std::string& out) {
  std::string keys;
  std::string values;
  for (const std::int32_t column : columns) {
    const T& value = file.of(column).*member;
    if constexpr (std::is_same_v<T, std::int64_t>) {
      if (value < 0) continue;
      append_number(value, values += ',');
    } else {
      if (!value) continue;
      values.append(",\"").append(bytes_text(*value)).push_back('"');
    }
    append_number(column, keys += ',');
  }
  if (keys.empty()) return;
  append_key(key, out);
  out.append(R"({"keys":[)").append(keys, 1).append(R"(],"values":[)").append(values, 1).append("]}");
}

}  // namespace

std::string partition_fields_json(const PartitionSpec& spec, std::span<const Type> types,
                                  std::span<const Value> values) {
  std::string out = R"("spec-id":)";
  append_number(spec.id, out);
  out += R"(,"partition":[)";
  for (std::size_t i = 0; i < values.size(); ++i) {
    const ValueView value = view_of(values[i]);
    const bool type_is_known =
        types[i].kind != TypeKind::unknown && spec.fields[i].transform.kind != TransformKind::unknown;
    if (i > 0) out += ',';
    if (const auto* text = std::get_if<std::string_view>(&value);
        text != nullptr && types[i].kind == TypeKind::string) {
      append_text(*text, out);
    } else {
      out += type_is_known ? to_text(value_json(types[i], value)) : "null";
    }
  }
  return out += ']';
}

std::size_t open_file_json(const ContentFile& file, std::string_view partition_fields, std::string& out) {
  out.append(1, '{').append(partition_fields).append(R"(,"content":")");
  out.append(content_names.at(static_cast<std::size_t>(file.content))).append(R"(","file-path":)");
  const std::size_t path_at = out.size() + 1;
  append_text(file.path, out);
  append_key("file-format", out);
  append_text(to_lower(file.format), out);
  append_field("file-size-in-bytes", file.size_bytes, out);
  append_field("record-count", file.record_count, out);
  append_list("split-offsets", file.split_offsets, out);
  append_list("equality-ids", file.equality_ids, out);
  append_field("sort-order-id", file.sort_order_id, out);
  append_field("first-row-id", file.first_row_id, out);
  append_field("content-offset", file.content_offset, out);
  append_field("content-size-in-bytes", file.content_size_bytes, out);
  if (file.key_metadata) {
    append_key("key-metadata", out);
    append_text(bytes_text(*file.key_metadata), out);
  }
  // Not in the OpenAPI file, but clients cannot read a deletion vector without it.
  if (const std::string* data_file = file.sole_data_file()) {
    append_key("referenced-data-file", out);
    append_text(*data_file, out);
  }
  return path_at;
}

void append_stats_json(const FileStats& file, std::span<const std::int32_t> columns, std::string& out) {
  if (columns.empty()) return;
  append_map("column-sizes", &ColumnStats::size_bytes, file, columns, out);
  append_map("value-counts", &ColumnStats::values, file, columns, out);
  append_map("null-value-counts", &ColumnStats::nulls, file, columns, out);
  append_map("nan-value-counts", &ColumnStats::nans, file, columns, out);
  append_map("lower-bounds", &ColumnStats::lower, file, columns, out);
  append_map("upper-bounds", &ColumnStats::upper, file, columns, out);
}

}  // namespace nilas::iceberg
