#include "worker/rows/batch.h"

#include <array>

#include "worker/threads.h"

namespace nilas::worker {
namespace {

/// Below this, a thread costs more than it saves.
constexpr std::size_t parallel_values = 32'768;

using Sources = std::span<const Column* const>;

template <std::size_t Width>
void gather_numbers(Sources sources, std::span<const RowRef> rows, Column& out) {
  char* to = out.bytes.extend(rows.size() * Width);
  for (const RowRef& ref : rows) {
    std::memcpy(to, sources[ref.batch]->bytes.data() + (ref.row * Width), Width);
    to += Width;
  }
}

/// Finds all the values before it copies any, so that the cache misses of each step overlap.
void gather_strings(Sources sources, std::span<const RowRef> rows, Column& out) {
  Buffer<const char*> starts;
  starts.resize(rows.size());
  out.ends.resize(rows.size());
  std::size_t total = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view value = sources[rows[i].batch]->value(rows[i].row);
    starts[i] = value.data();
    total += value.size();
    out.ends[i] = static_cast<std::uint32_t>(total);
  }
  out.bytes.resize(total);
  for (std::size_t i = 0, at = 0; i < rows.size(); at = out.ends[i++]) {
    std::copy_n(starts[i], out.ends[i] - at, out.bytes.data() + at);
  }
}

void append_row(const Column& from, std::size_t row, Column& out) {
  const std::size_t entry = from.first_entry(row);
  const std::size_t entries = from.first_entry(row + 1) - entry;
  Level* defs = out.defs.extend(entries);
  for (std::size_t i = 0; i < entries; ++i) defs[i] = from.defs.empty() ? out.shape.max_def : from.defs[entry + i];
  if (out.shape.max_rep > 0) out.reps.append({from.reps.data() + entry, entries});
  const std::size_t end = from.first_value(row + 1);
  for (std::size_t value = from.first_value(row); value < end; ++value) out.add_bytes(from.value(value));
}

Column gather_column(Sources sources, std::span<const RowRef> rows) {
  Column out{.shape = sources.front()->shape};
  const bool one_value_a_row =
      out.shape.max_rep == 0 && std::ranges::all_of(sources, [](const Column* from) { return from->defs.empty(); });
  if (one_value_a_row && out.shape.width == 8) {
    gather_numbers<8>(sources, rows, out);
  } else if (one_value_a_row && out.shape.width == 4) {
    gather_numbers<4>(sources, rows, out);
  } else if (one_value_a_row && out.shape.width == 0) {
    gather_strings(sources, rows, out);
  } else {
    for (const RowRef& ref : rows) append_row(*sources[ref.batch], ref.row, out);
  }
  out.index();
  return out;
}

}  // namespace

std::size_t Batch::bytes_of_rows(std::size_t first, std::size_t last) const {
  std::size_t total = 0;
  for (const Column& column : columns) total += column.bytes_of_rows(first, last);
  return total;
}

std::size_t Batch::memory_bytes() const {
  std::size_t total = 0;
  for (const Column& column : columns) total += column.memory_bytes();
  return total;
}

Buffer<std::uint32_t> Batch::row_bytes() const {
  const auto is_even = [](const Column& column) { return column.shape.width != 0 && column.shape.max_rep == 0; };
  std::uint32_t even_bytes = 0;
  for (const Column& column : columns) even_bytes += is_even(column) ? column.shape.width : 0;
  Buffer<std::uint32_t> sizes;
  std::fill_n(sizes.extend(rows), rows, even_bytes);
  for (const Column& column : columns) {
    if (is_even(column)) continue;
    for (std::size_t row = 0; row < rows; ++row) {
      sizes[row] += static_cast<std::uint32_t>(column.bytes_of_rows(row, row + 1));
    }
  }
  return sizes;
}

Batch gather(std::span<const Batch* const> batches, std::span<const RowRef> rows, std::size_t threads) {
  const std::size_t count = batches.front()->columns.size();
  Batch out{.rows = rows.size(), .columns = std::vector<Column>(count)};
  for_each_parallel(count, rows.size() * count < parallel_values ? 1 : threads, [&](std::size_t index) {
    std::vector<const Column*> sources;
    sources.reserve(batches.size());
    for (const Batch* batch : batches) sources.push_back(&batch->columns[index]);
    out.columns[index] = gather_column(sources, rows);
  });
  return out;
}

Batch keep_rows(Batch batch, std::span<const RowRef> rows) {
  if (rows.size() == batch.rows) return batch;
  return gather(std::array<const Batch*, 1>{&batch}, rows);
}

}  // namespace nilas::worker
