#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>
#include <vector>

namespace nilas::iceberg::avro {

enum class Kind : std::uint8_t {
  null,
  boolean,
  integer,  ///< `int`, `long` and `enum`, which are encoded alike.
  float32,
  float64,
  bytes,  ///< `bytes` and `string`.
  fixed,
  record,
  array,
  map,
  choice,  ///< A union.
};

/// The logical types that change what a value's bytes mean.
enum class Logical : std::uint8_t { none, decimal, uuid };

struct Node;

struct RecordField {
  /// The Iceberg field id, or -1.
  std::int32_t id = -1;
  /// Its place among the record's declared fields.
  std::uint32_t position = 0;
  const Node* type = nullptr;
};

/// One type of a file's schema.
struct Node {
  Kind kind = Kind::null;
  Logical logical = Logical::none;
  std::uint32_t depth = 0;
  /// Of `fixed`.
  std::size_t size = 0;
  /// How many integers a value consists of, or 0 if it holds anything else.
  std::size_t integers = 0;
  /// A record's fields, without those that take no bytes: the time to decode is then bounded by the input's size.
  std::vector<RecordField> fields;
  /// A union's branches, or the one type of an array's items or a map's values.
  std::vector<const Node*> children;

  [[nodiscard]] bool takes_no_bytes() const;
};

/// A parsed Avro schema. It is not recursive, and no array's items are empty.
class FileSchema {
 public:
  /// Throws `invalid`.
  explicit FileSchema(std::string_view text);
  /// Most files have a schema that was parsed a moment ago, and parsing it takes longer than reading them.
  static std::shared_ptr<const FileSchema> shared(std::string_view text);
  FileSchema(const FileSchema&) = delete;
  FileSchema& operator=(const FileSchema&) = delete;

  [[nodiscard]] const Node& root() const { return *root_; }

 private:
  std::deque<Node> nodes_;
  const Node* root_;
};

}  // namespace nilas::iceberg::avro
