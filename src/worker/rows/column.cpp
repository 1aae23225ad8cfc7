#include "worker/rows/column.h"

#include <limits>

#include <arrow/buffer.h>

#include "base/error.h"

namespace nilas::worker {

void Column::index() {
  const std::size_t count = entries();
  if (std::max(count, bytes.size()) > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::too_large, "A row is larger than 4 GiB");
  }
  if (count == values()) defs = {};
  if (shape.max_rep > 0) {
    for (std::uint32_t entry = 0; entry < count; ++entry) {
      if (reps[entry] == 0) entry_starts.push_back(entry);
    }
    entry_starts.push_back(static_cast<std::uint32_t>(count));
  }
  if (defs.empty()) return;
  value_starts.resize(shape.max_rep > 0 ? entry_starts.size() : count + 1);
  std::uint32_t* start = value_starts.data();
  std::uint32_t seen = 0;
  for (std::size_t entry = 0; entry < count; ++entry) {
    if (shape.max_rep == 0 || reps[entry] == 0) *start++ = seen;
    seen += defs[entry] == shape.max_def ? 1 : 0;
  }
  *start = seen;
}

std::size_t Column::bytes_of_rows(std::size_t first, std::size_t last) const {
  const std::size_t entry_bytes = (shape.width == 0 ? sizeof(std::uint32_t) : 0) + (defs.empty() ? 0 : sizeof(Level));
  return first_byte(first_value(last)) - first_byte(first_value(first)) +
         ((first_entry(last) - first_entry(first)) * entry_bytes);
}

std::size_t Column::memory_bytes() const {
  std::size_t pages = 0;
  for (const StoredPage& page : stored_pages) pages += page.compressed->size();
  return sizeof(Column) + pages + defs.memory_bytes() + reps.memory_bytes() + bytes.memory_bytes() +
         ends.memory_bytes() + entry_starts.memory_bytes() + value_starts.memory_bytes();
}

}  // namespace nilas::worker
