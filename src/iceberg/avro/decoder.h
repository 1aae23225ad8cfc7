#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "iceberg/avro/schema.h"

namespace nilas::iceberg::avro {

/// Reads Avro's binary encoding from memory. Every call checks its bounds and throws `invalid`; views point into the
/// input. Calls that take a `Node` read one value of that type, through a union if it is one.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }

  std::int64_t integer() {
    const std::uint64_t zigzag = at_ != end_ && (*at_ & 0x80) == 0 ? static_cast<std::uint8_t>(*at_++) : varint();
    return static_cast<std::int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
  }

  std::string_view raw(std::size_t count) {
    if (count > remaining()) damaged("a value runs past the end");
    at_ += count;
    return {at_ - count, count};
  }

  std::string_view bytes() { return raw(static_cast<std::size_t>(integer())); }

  /// The type of the value that follows: for a union, reads which branch it takes.
  const Node& branch(const Node& type) {
    if (type.kind != Kind::choice) return type;  // NOLINT(bugprone-return-const-ref-from-parameter): a schema owns it.
    const auto index = static_cast<std::size_t>(integer());
    if (index >= type.children.size()) damaged("a union has no such branch");
    return *type.children[index];
  }

  /// As `branch`, but gives nothing for a null and refuses any type but `kind`.
  const Node* present(const Node& type, Kind kind) {
    const Node& node = branch(type);
    if (node.kind == kind) return &node;
    if (node.kind != Kind::null) damaged("a field has the wrong type");
    return nullptr;
  }

  std::optional<std::int64_t> int64(const Node& type) {
    return present(type, Kind::integer) != nullptr ? std::optional(integer()) : std::nullopt;
  }

  std::optional<std::int32_t> int32(const Node& type) {
    if (present(type, Kind::integer) == nullptr) return std::nullopt;
    const std::int64_t value = integer();
    if (value != static_cast<std::int32_t>(value)) damaged("an int is out of range");
    return static_cast<std::int32_t>(value);
  }

  std::optional<bool> boolean(const Node& type) {
    return present(type, Kind::boolean) != nullptr ? std::optional(raw(1)[0] != 0) : std::nullopt;
  }

  /// A `string` or `bytes`.
  std::optional<std::string_view> text(const Node& type) {
    return present(type, Kind::bytes) != nullptr ? std::optional(bytes()) : std::nullopt;
  }

  /// Calls `read(item_type)`, which must consume the item, for each item of an array. A null has none.
  template <typename Read>
  void items(const Node& type, Read read) {
    const Node* array = present(type, Kind::array);
    if (array == nullptr) return;
    std::size_t total = 0;
    while (const std::size_t count = block(total)) {
      for (std::size_t i = 0; i < count; ++i) read(*array->children[0]);
    }
  }

  /// Starts the next block of an array or a map, and gives its item count, or 0 at the end. `total` counts the items
  /// so far, against the limit.
  std::size_t block(std::size_t& total);

  void skip(const Node& type);

  [[noreturn]] static void damaged(std::string_view cause);

 private:
  std::uint64_t varint();
  void skip_integers(std::size_t count);
  void skip_items(const Node& type);

  const char* at_;
  const char* end_;
};

/// The value of a field that may not be null.
template <typename T>
T required(std::optional<T> value) {
  if (!value) Decoder::damaged("a required field is null");
  return *value;
}

}  // namespace nilas::iceberg::avro
