#include "worker/parquet/run_length.h"

namespace nilas::worker {
namespace {

constexpr std::size_t group_values = 8;
/// Some readers keep a packed run's header in one byte.
constexpr std::size_t most_packed_values = 63 * group_values;

void append_header(std::size_t number, Buffer<char>& out) {
  for (; number >= 0x80; number >>= 7U) out.push_back(static_cast<char>(number | 0x80U));
  out.push_back(static_cast<char>(number));
}

/// The last group is filled up with zeros.
void append_packed(std::span<const std::uint32_t> values, int bit_width, Buffer<char>& out) {
  if (values.empty()) return;
  const std::size_t groups = (values.size() + group_values - 1) / group_values;
  append_header((groups << 1U) | 1U, out);
  const std::size_t bytes = groups * bit_width;
  std::uint64_t bits = 0;
  char* to = out.extend(bytes + sizeof(bits));
  char* const end = to + bytes;
  unsigned filled = 0;
  for (const std::uint32_t value : values) {
    bits |= std::uint64_t{value} << filled;
    std::memcpy(to, &bits, sizeof(bits));
    filled += bit_width;
    to += filled / 8;
    bits >>= filled & ~7U;
    filled %= 8;
  }
  if (filled > 0) ++to;
  std::fill(to, end, 0);
  out.resize(out.size() - sizeof(bits));
}

bool starts_with_run(std::span<const std::uint32_t> values) {
  if (values.size() < group_values) return false;
  std::uint32_t differences = 0;
  for (const std::uint32_t value : values.first<group_values>()) differences |= value ^ values[0];
  return differences == 0;
}

}  // namespace

void append_run(std::uint32_t value, std::size_t count, int bit_width, Buffer<char>& out) {
  append_header(count << 1U, out);
  out.append(std::span(reinterpret_cast<const char*>(&value), (bit_width + 7) / 8));
}

void append_runs(std::span<const std::uint32_t> values, int bit_width, Buffer<char>& out) {
  while (!values.empty()) {
    std::size_t count = 0;
    if (starts_with_run(values)) {
      while (count < values.size() && values[count] == values[0]) ++count;
      append_run(values[0], count, bit_width, out);
    } else {
      const std::size_t most = std::min(values.size(), most_packed_values);
      while (count < most && !starts_with_run(values.subspan(count))) count += group_values;
      count = std::min(count, most);
      append_packed(values.first(count), bit_width, out);
    }
    values = values.subspan(count);
  }
}

}  // namespace nilas::worker
