#include "iceberg/avro/decoder.h"

#include <cstring>

#include "base/error.h"
#include "base/limits.h"

namespace nilas::iceberg::avro {

void Decoder::damaged(std::string_view cause) {
  refuse("Damaged Avro data: {}", cause);
}

std::uint64_t Decoder::varint() {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && at_ != end_; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(*at_++);
    value |= static_cast<std::uint64_t>(byte & 0x7FU) << shift;
    if (byte < 0x80) return value;
  }
  damaged("a number is cut off or too long");
}

std::size_t Decoder::block(std::size_t& total) {
  const std::int64_t signed_count = integer();
  auto count = static_cast<std::size_t>(signed_count);
  if (signed_count < 0) {
    count = 0 - count;
    integer();  // The block's size in bytes.
  }
  if (count > remaining()) damaged("an array runs past the end");
  total += count;
  if (total > limits::avro_array_items) refuse("An Avro array has more than {} items", limits::avro_array_items);
  return count;
}

// An integer ends at a byte whose high bit is clear, so eight bytes end at most eight of them.
void Decoder::skip_integers(std::size_t count) {
  while (count > 8 && remaining() >= 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, at_, 8);
    const std::uint64_t ends = (~word >> 7U) & 0x0101010101010101U;
    count -= (ends * 0x0101010101010101U) >> 56U;
    at_ += 8;
  }
  for (; count > 0 && at_ != end_; ++at_) count -= (*at_ & 0x80) == 0 ? 1 : 0;
  if (count > 0) damaged("a number is cut off");
}

void Decoder::skip_items(const Node& type) {
  const Node& item = *type.children[0];
  const bool is_array = type.kind == Kind::array;
  const bool is_bound = is_array && item.fields.size() == 2 && item.fields[0].type->kind == Kind::integer &&
                        item.fields[1].type->kind == Kind::bytes;
  std::size_t total = 0;
  while (const std::size_t count = block(total)) {
    if (is_array && item.integers > 0) {
      skip_integers(count * item.integers);
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (is_bound) {
        integer();
        bytes();
      } else {
        if (!is_array) bytes();
        skip(item);
      }
    }
  }
}

void Decoder::skip(const Node& type) {
  const Node& node = branch(type);
  switch (node.kind) {
    case Kind::null:
    case Kind::choice: break;
    case Kind::boolean: raw(1); break;
    case Kind::integer: integer(); break;
    case Kind::float32: raw(4); break;
    case Kind::float64: raw(8); break;
    case Kind::bytes: bytes(); break;
    case Kind::fixed: raw(node.size); break;
    case Kind::record:
      for (const RecordField& field : node.fields) skip(*field.type);
      break;
    case Kind::array:
    case Kind::map: skip_items(node); break;
  }
}

}  // namespace nilas::iceberg::avro
