#pragma once

#include "iceberg/table_metadata.h"
#include "iceberg/values/value.h"
#include "worker/rows/column.h"

namespace nilas::worker {

/// Parquet's physical types, as Iceberg's are stored.
enum class Physical : std::uint8_t { boolean, int32, int64, float32, float64, fixed, bytes };

Physical physical_of(const iceberg::Type& type);

/// A field on the way to a leaf. It points into a schema, which must outlive it.
struct Step {
  const iceberg::Field* field = nullptr;
  bool required = false;
};

/// A primitive field at any depth, or one of the two parts of a variant.
struct Leaf {
  explicit Leaf(std::vector<Step> steps);

  /// From a top-level field down to its own.
  std::vector<Step> path;
  Physical physical;
  Shape shape;

  [[nodiscard]] const iceberg::Field& field() const { return *path.back().field; }
  [[nodiscard]] const iceberg::Type& type() const { return field().type; }
  [[nodiscard]] bool is_floating() const { return physical == Physical::float32 || physical == Physical::float64; }
};

bool repeats(const iceberg::Type& type);
/// The fields within a type as Parquet has them: a variant has `metadata` and `value`, without ids.
const std::vector<iceberg::Field>& stored_fields(const iceberg::Type& type);

/// In the order of Parquet's columns. Fields of type `unknown` have none.
std::vector<Leaf> leaves_of(const std::vector<iceberg::Field>& fields);
/// The leaf of a column that the table has or once had, taking every field on the way as optional. Throws
/// `unsupported` unless it is primitive and outside lists and maps.
Leaf key_leaf(const iceberg::TableMetadata& table, std::int32_t field_id);

/// `_row_id` and `_last_updated_sequence_number`.
const std::vector<iceberg::Field>& lineage_fields();
/// `file_path` and `pos`.
const std::vector<iceberg::Field>& position_delete_fields();

/// Reads a value from its bytes in a column.
iceberg::ValueView decode(const Leaf& leaf, std::string_view bytes);
/// For a leaf that does not repeat.
iceberg::ValueView value_at(const Leaf& leaf, const Column& column, std::size_t row);
/// Adds a value, which is not null, and no levels.
void add_value(const Leaf& leaf, const iceberg::ValueView& value, Column& column);

}  // namespace nilas::worker
