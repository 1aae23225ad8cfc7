#include "worker/parquet/dictionary.h"

#include <boost/container_hash/hash.hpp>

namespace nilas::worker {
namespace {

/// With few of the slots in use, a search seldom takes a second step, which the processor would mispredict.
constexpr std::size_t slots_per_value = 4;

struct DictionaryKey {
  std::uint64_t bits;
  bool is_exact;
};

template <typename Number>
DictionaryKey key_of_number(const Column& column, std::size_t index) {
  return {column.as<Number>()[index], true};
}

DictionaryKey key_of_bytes(const Column& column, std::size_t index) {
  const std::string_view value = column.value(index);
  std::uint64_t bits = 0;
  // A key with a length in its top byte never has the top bit.
  if (value.size() >= sizeof(bits))
    return {boost::hash_range(value.data(), value.data() + value.size()) | (1ULL << 63U), false};
  if (column.bytes.end() - value.data() >= 8) {
    std::memcpy(&bits, value.data(), sizeof(bits));
  } else {
    value.copy(reinterpret_cast<char*>(&bits), value.size());
  }
  return {(bits & ((1ULL << (8 * value.size())) - 1)) | (value.size() << 56U), true};
}

}  // namespace

void Dictionary::number(const Column& column, std::size_t first, std::size_t last, Buffer<std::uint32_t>& numbers) {
  const std::span added(numbers.extend(last - first), last - first);
  switch (column.shape.width) {
    case 4:
      return number_by(column, first, added, [&](std::size_t i) { return key_of_number<std::uint32_t>(column, i); });
    case 8:
      return number_by(column, first, added, [&](std::size_t i) { return key_of_number<std::uint64_t>(column, i); });
    default: return number_by(column, first, added, [&](std::size_t i) { return key_of_bytes(column, i); });
  }
}

template <typename Key>
void Dictionary::number_by(const Column& column, std::size_t first, std::span<std::uint32_t> numbers,
                           const Key& key_of) {
  for (std::size_t index = first; std::uint32_t& number : numbers) {
    const auto [key, is_exact] = key_of(index);
    for (std::size_t at = home_of(key);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.number == vacant) {
        number = add(slot, key, column.value(index));
        break;
      }
      if (slot.key == key && (is_exact || values_.value(slot.number) == column.value(index))) {
        number = slot.number;
        break;
      }
    }
    ++index;
  }
}

std::size_t Dictionary::home_of(std::uint64_t key) const {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  return ((key ^ (key >> 32U)) * golden_ratio) >> (64 - slot_bits_);
}

std::uint32_t Dictionary::add(Slot& slot, std::uint64_t key, std::string_view value) {
  const auto number = static_cast<std::uint32_t>(values_.values());
  slot = {key, number};
  values_.add_bytes(value);
  if (values_.values() * slots_per_value <= slots_.size()) return number;
  for (const Slot& old : std::exchange(slots_, std::vector<Slot>(std::size_t{1} << ++slot_bits_))) {
    if (old.number == vacant) continue;
    std::size_t at = home_of(old.key);
    while (slots_[at].number != vacant) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = old;
  }
  return number;
}

}  // namespace nilas::worker
