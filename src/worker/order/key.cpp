#include "worker/order/key.h"

#include <bit>
#include <cmath>
#include <limits>

#include "iceberg/values/apply_transform.h"

namespace nilas::worker {
namespace {

// A value's first byte lies between these two, also when it is inverted.
constexpr char null_first = '\x00';
constexpr char null_last = '\xFF';
constexpr int present = 0x80;

template <typename Integer>
void append_big_endian(Buffer<char>& key, int first_byte, Integer number, int bytes) {
  char* to = key.extend(1 + bytes);
  *to++ = static_cast<char>(first_byte);
  while (bytes-- > 0) *to++ = static_cast<char>(number >> (8 * bytes));
}

/// The first byte gives the sign and the length, so that small numbers make short keys.
template <typename Integer>
void append_integer(Buffer<char>& key, Integer number) {
  int bytes = 0;
  for (Integer rest = number < 0 ? ~number : number; rest != 0; rest >>= 8) ++bytes;
  append_big_endian(key, number < 0 ? present - 1 - bytes : present + bytes, number, bytes);
}

void append_float(Buffer<char>& key, double number) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63U;
  const auto bits =
      std::bit_cast<std::uint64_t>(std::isnan(number) ? std::numeric_limits<double>::quiet_NaN() : number);
  append_big_endian(key, present, (bits & sign) != 0 ? ~bits : bits | sign, sizeof(bits));
}

/// A zero ends the bytes, so zeros and ones among them take two bytes each.
void append_bytes(Buffer<char>& key, std::string_view bytes) {
  char* to = key.extend(2 + (2 * bytes.size()));
  *to++ = static_cast<char>(present);
  for (const char byte : bytes) {
    const bool is_escaped = byte == 0 || byte == 1;
    if (is_escaped) *to++ = 1;
    *to++ = byte;
  }
  *to++ = 0;
  key.resize(to - key.data());
}

}  // namespace

void append_ordered(Buffer<char>& key, const iceberg::ValueView& value, bool ascending, bool nulls_first) {
  if (iceberg::is_null(value)) return key.push_back(nulls_first ? null_first : null_last);
  const std::size_t start = key.size();
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    append_integer(key, *integer);
  } else if (const auto* bytes = std::get_if<std::string_view>(&value)) {
    append_bytes(key, *bytes);
  } else if (const auto* unscaled = std::get_if<iceberg::Int128>(&value)) {
    append_integer(key, *unscaled);
  } else if (const auto* number = std::get_if<double>(&value)) {
    append_float(key, *number);
  } else {
    append_integer(key, std::get<bool>(value) ? 1 : 0);
  }
  for (std::size_t at = start; !ascending && at < key.size(); ++at) key[at] = static_cast<char>(~key[at]);
}

void KeyPart::append_to(Buffer<char>& key, const Batch& batch, std::size_t row) const {
  const iceberg::ValueView value = value_at(*leaf, batch.columns[column], row);
  append_ordered(key, apply_transform(order.transform, leaf->type().kind, value), order.ascending, order.nulls_first);
}

Column make_keys(std::span<const KeyPart> parts, const Batch& batch) {
  Column keys;
  keys.ends.resize(batch.rows);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    for (const KeyPart& part : parts) part.append_to(keys.bytes, batch, row);
    keys.ends[row] = static_cast<std::uint32_t>(keys.bytes.size());
  }
  keys.index();
  return keys;
}

}  // namespace nilas::worker
