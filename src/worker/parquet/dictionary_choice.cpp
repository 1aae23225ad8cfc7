#include "worker/parquet/dictionary_choice.h"

#include <bit>
#include <vector>

namespace nilas::worker {
namespace {

constexpr std::size_t most_sampled_values = 32'768;
/// In a smaller sample, that new values keep coming says little.
constexpr std::size_t least_values_for_trend = 8192;

/// Counts values by their hashes alone.
class DistinctValues {
 public:
  explicit DistinctValues(std::size_t most) : slots_(std::bit_ceil(2 * most)) {}

  bool add(std::string_view value) {
    const std::size_t hash = std::hash<std::string_view>()(value) | 1U;
    std::size_t at = hash >> 1U;
    while (slots_[at &= slots_.size() - 1] != 0 && slots_[at] != hash) ++at;
    return std::exchange(slots_[at], hash) == 0;
  }

 private:
  std::vector<std::size_t> slots_;
};

}  // namespace

bool dictionary_pays(std::span<const Column* const> start) {
  std::size_t sampled = 0;
  for (const Column* column : start) sampled = std::min(sampled + column->values(), most_sampled_values);
  if (sampled == 0) return true;

  DistinctValues seen(sampled);
  std::size_t count = 0;
  std::size_t distinct = 0;
  std::size_t late_distinct = 0;
  std::size_t repeated_bytes = 0;
  for (const Column* column : start) {
    for (std::size_t i = 0; i < column->values() && count < sampled; ++i, ++count) {
      if (seen.add(column->value(i))) {
        ++distinct;
        late_distinct += 2 * count >= sampled ? 1 : 0;
      } else {
        repeated_bytes += column->value(i).size() + (column->shape.width == 0 ? sizeof(std::uint32_t) : 0);
      }
    }
  }
  // New values that come as fast as ever, like those of a key, would only fill the dictionary up.
  const bool keeps_growing = sampled >= least_values_for_trend && distinct * 16 > sampled &&
                             late_distinct * 10 > (distinct - late_distinct) * 8;
  const std::size_t index_bytes = sampled * std::bit_width(distinct) / 8;
  return !keeps_growing && index_bytes < repeated_bytes;
}

}  // namespace nilas::worker
