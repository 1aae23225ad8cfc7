#include "worker/rows/row_json.h"

#include <cmath>

#include <fmt/format.h>

#include "base/limits.h"
#include "base/text.h"
#include "iceberg/values/json_value.h"

namespace nilas::worker {
namespace {

using iceberg::TypeKind;

constexpr std::string_view ellipsis = "…";

std::string shortened(const Leaf& leaf, std::string_view bytes) {
  const bool is_text = leaf.type().kind == TypeKind::string;
  std::size_t length = std::min(bytes.size(), limits::preview_value_bytes / (is_text ? 1 : 2));
  while (is_text && length > 0 && length < bytes.size() && (bytes[length] & 0xC0) == 0x80) --length;
  const std::string_view start = bytes.substr(0, length);
  std::string text = is_text ? std::string(start) : iceberg::bytes_text(start);
  return (is_utf8(text) ? text : printable(text)).append(length < bytes.size() ? ellipsis : "");
}

json::value primitive_json(const Leaf& leaf, std::string_view bytes) {
  if (leaf.physical == Physical::bytes || leaf.type().kind == TypeKind::fixed)
    return json::string(shortened(leaf, bytes));
  const iceberg::ValueView value = decode(leaf, bytes);
  if (const auto* widened = std::get_if<double>(&value);
      leaf.physical == Physical::float32 && std::isfinite(*widened)) {
    // So that 0.1 does not read as 0.10000000149011612.
    return std::stod(fmt::format("{}", static_cast<float>(*widened)));
  }
  return value_json(leaf.type(), value);
}

std::size_t leaves_in(const iceberg::Type& type) {
  if (type.is_primitive()) return type.kind == TypeKind::unknown ? 0 : 1;
  std::size_t count = 0;
  for (const iceberg::Field& field : stored_fields(type)) count += leaves_in(field.type);
  return count;
}

/// Puts nested values together from their leaves' levels.
class RowAssembler {
 public:
  RowAssembler(std::span<const Leaf> leaves, const Batch& batch, std::size_t row) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const Column& column = batch.columns[i];
      cursors_.emplace_back(&leaves[i], &column, column.first_entry(row), column.first_entry(row + 1),
                            column.first_value(row));
    }
  }

  json::array read(const std::vector<iceberg::Field>& fields) { return read_each(fields, cursors_, 0, 0); }

 private:
  struct Cursor {
    const Leaf* leaf;
    const Column* column;
    std::size_t entry;
    std::size_t end;
    std::size_t value;

    /// -1 past the row's end, which only a file whose columns disagree can reach.
    [[nodiscard]] int def() const {
      if (entry >= end) return -1;
      return column->defs.empty() ? column->shape.max_def : column->defs[entry];
    }
    void advance() {
      value += def() == column->shape.max_def ? 1 : 0;
      ++entry;
    }
  };

  static json::array read_each(const std::vector<iceberg::Field>& fields, std::span<Cursor> cursors, int def, int rep) {
    json::array values;
    for (const iceberg::Field& field : fields) {
      const std::size_t count = leaves_in(field.type);
      values.push_back(count == 0 ? nullptr
                                  : read_field(field, cursors.first(count), def + (field.required ? 0 : 1), rep));
      cursors = cursors.subspan(count);
    }
    return values;
  }

  /// At `def` the field is not null.
  static json::value read_field(const iceberg::Field& field, std::span<Cursor> cursors, int def, int rep) {
    Cursor& first = cursors.front();
    json::value value;
    if (first.def() > def && repeats(field.type)) return read_items(field.type, cursors, def + 1, rep + 1);
    if (first.def() == def && repeats(field.type)) {
      value.emplace_array();
    } else if (first.def() >= def && field.type.is_primitive()) {
      value = primitive_json(*first.leaf, first.column->value(first.value));
    } else if (first.def() >= def) {
      const std::vector<iceberg::Field>& members = stored_fields(field.type);
      json::array values = read_each(members, cursors, def, rep);
      json::object& object = value.emplace_object();
      for (std::size_t i = 0; i < members.size(); ++i) object[members[i].name] = std::move(values[i]);
      return value;
    }
    for (Cursor& cursor : cursors) cursor.advance();
    return value;
  }

  static json::array read_items(const iceberg::Type& type, std::span<Cursor> cursors, int def, int rep) {
    const Cursor& first = cursors.front();
    json::array items;
    std::size_t bytes = 0;
    do {
      json::array parts = read_each(type.fields, cursors, def, rep);
      if (bytes > limits::preview_value_bytes) continue;
      bytes += to_text(items.emplace_back(type.kind == TypeKind::list ? parts.front() : parts)).size() + 1;
      if (bytes > limits::preview_value_bytes && items.size() > 1) items.back() = ellipsis;
    } while (first.def() >= 0 && first.column->reps[first.entry] == rep);
    return items;
  }

  std::vector<Cursor> cursors_;
};

}  // namespace

json::array row_json(const std::vector<iceberg::Field>& fields, std::span<const Leaf> leaves, const Batch& batch,
                     std::size_t row) {
  return RowAssembler(leaves, batch, row).read(fields);
}

}  // namespace nilas::worker
