#include "worker/order/sorter.h"

#include <bit>
#include <deque>

#include <malloc.h>

namespace nilas::worker {
namespace {

constexpr std::size_t runs_per_merge = 64;
constexpr std::size_t parallel_rows = 16'384;

__extension__ using Prefix = unsigned __int128;

/// Stands for a row while it is sorted, with enough of its key to settle most comparisons.
struct [[gnu::packed]] Entry {
  Prefix prefix;
  std::uint32_t batch;
  std::uint32_t row : 31;
  std::uint32_t key_is_longer : 1;
};

std::string_view key_of(const Batch& batch, std::size_t row) {
  return batch.columns.back().value(row);
}

Prefix prefix_of(std::string_view key) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), key.data(), std::min(key.size(), sizeof(words)));
  return (Prefix{std::byteswap(words[0])} << 64U) | std::byteswap(words[1]);
}

/// How many bytes every key starts with.
std::size_t shared_bytes(std::span<const Batch> batches) {
  std::string_view shared = key_of(batches.front(), 0);
  for (const Batch& batch : batches) {
    for (std::size_t row = 0; row < batch.rows && !shared.empty(); ++row) {
      shared = {shared.begin(), std::ranges::mismatch(shared, key_of(batch, row)).in1};
    }
  }
  return shared.size();
}

template <typename Less>
void sort_parallel(std::span<Entry> entries, std::size_t threads, const Less& less) {
  if (threads < 2 || entries.size() < parallel_rows) return std::sort(entries.begin(), entries.end(), less);
  std::vector<Entry> sample;
  for (std::size_t i = 0; i < entries.size(); i += entries.size() / 1024) sample.push_back(entries[i]);
  std::sort(sample.begin(), sample.end(), less);
  const Entry pivot = sample[sample.size() * (threads / 2) / threads];
  const auto middle = std::partition(entries.begin(), entries.end(), [&](const Entry& e) { return less(e, pivot); });
  for_each_parallel(2, 2, [&](std::size_t half) {
    if (half == 0) return sort_parallel({entries.begin(), middle}, threads / 2, less);
    sort_parallel({middle, entries.end()}, threads - (threads / 2), less);
  });
}

Buffer<Entry> sorted_entries(std::span<const Batch> batches, std::size_t threads) {
  const std::size_t shared = shared_bytes(batches);
  std::size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  Buffer<Entry> entries;
  Entry* next = entries.extend(rows);
  for (std::uint32_t batch = 0; batch < batches.size(); ++batch) {
    for (std::uint32_t row = 0; row < batches[batch].rows; ++row) {
      const std::string_view key = key_of(batches[batch], row).substr(shared);
      *next++ = {prefix_of(key), batch, row & 0x7FFF'FFFFU, key.size() > sizeof(Prefix)};
    }
  }
  sort_parallel(entries, threads, [&](const Entry& a, const Entry& b) {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    if (a.key_is_longer) {
      const int order = key_of(batches[a.batch], a.row).compare(key_of(batches[b.batch], b.row));
      if (order != 0) return order < 0;
    }
    return a.batch != b.batch ? a.batch < b.batch : a.row < b.row;
  });
  return entries;
}

/// Copies rows of many batches into new ones of about one size.
class BlockBuilder {
 public:
  BlockBuilder(std::size_t block_bytes, std::size_t threads, const BatchSink& sink)
      : block_bytes_(block_bytes), threads_(threads), sink_(sink) {}

  /// Returns its number. The batch must stay as it is until `forget_sources`.
  std::uint32_t add_source(const Batch& batch) {
    sources_.push_back(&batch);
    return static_cast<std::uint32_t>(sources_.size() - 1);
  }
  void forget_sources() { sources_.clear(); }

  /// Whether that filled a block, which has then gone to the sink.
  bool add(RowRef row, std::size_t bytes) {
    rows_.push_back(row);
    bytes_ += bytes;
    if (bytes_ < block_bytes_) return false;
    flush();
    return true;
  }

  void flush() {
    if (!rows_.empty()) sink_(gather(sources_, rows_, threads_));
    rows_.clear();
    bytes_ = 0;
  }

 private:
  std::size_t block_bytes_;
  std::size_t threads_;
  const BatchSink& sink_;
  std::vector<const Batch*> sources_;
  std::vector<RowRef> rows_;
  std::size_t bytes_ = 0;
};

/// Where a merge is in one run.
struct Cursor {
  Run* run = nullptr;
  std::unique_ptr<Batch> block;
  Buffer<std::uint32_t> row_bytes;
  RowRef at;
  std::string_view key;
  Prefix prefix = 0;

  bool next_block(BlockBuilder& out) {
    std::optional<Batch> next = run->read();
    if (!next) return false;
    block = std::make_unique<Batch>(std::move(*next));
    row_bytes = block->row_bytes();
    at.batch = out.add_source(*block);
    move_to(0);
    return true;
  }

  void move_to(std::uint32_t row) {
    at.row = row;
    key = key_of(*block, row);
    prefix = prefix_of(key);
  }

  [[nodiscard]] bool before(const Cursor& other) const {
    if (prefix != other.prefix) return prefix < other.prefix;
    const int order = key.size() > sizeof(Prefix) ? key.compare(other.key) : 0;
    return order != 0 ? order < 0 : run < other.run;
  }
};

/// Restores a heap, with the least first, after its first has changed.
void sift_down(std::vector<Cursor*>& heap) {
  for (std::size_t at = 0, child = 1; child < heap.size(); at = child, child = (2 * at) + 1) {
    if (child + 1 < heap.size() && heap[child + 1]->before(*heap[child])) ++child;
    if (!heap[child]->before(*heap[at])) return;
    std::swap(heap[at], heap[child]);
  }
}

void merge(std::span<Run> runs, BlockBuilder& out) {
  std::vector<Cursor> cursors(runs.size());
  std::vector<Cursor*> heap;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    cursors[i].run = &runs[i];
    if (cursors[i].next_block(out)) heap.push_back(&cursors[i]);
  }
  std::ranges::sort(heap, [](const Cursor* a, const Cursor* b) { return a->before(*b); });
  // Blocks that the builder has yet to copy from.
  std::vector<std::unique_ptr<Batch>> spent;
  while (!heap.empty()) {
    Cursor& least = *heap.front();
    if (out.add(least.at, least.row_bytes[least.at.row])) {
      spent.clear();
      out.forget_sources();
      for (Cursor* cursor : heap) cursor->at.batch = out.add_source(*cursor->block);
    }
    if (least.at.row + 1 < least.block->rows) {
      least.move_to(least.at.row + 1);
    } else {
      spent.push_back(std::move(least.block));
      if (!least.next_block(out)) {
        heap.front() = heap.back();
        heap.pop_back();
      }
    }
    sift_down(heap);
  }
  out.flush();
}

}  // namespace

void Sorter::add(Batch batch) {
  if (batch.rows == 0) return;
  held_bytes_ += batch.memory_bytes() + (batch.rows * (sizeof(Entry) + sizeof(std::uint32_t)));
  held_.push_back(std::move(batch));
  if (held_bytes_ >= context_.budget.sorter_bytes()) spill();
}

void Sorter::finish(const BatchSink& sink) && {
  if (runs_.empty()) return sort_held(sink);
  if (!held_.empty()) spill();
  // The rows were allocated by other threads, whose free memory this one would not reuse.
  ::malloc_trim(0);
  while (runs_.size() > runs_per_merge) merge_into_run(std::min(runs_per_merge, runs_.size() - runs_per_merge + 1));
  merge_last(runs_.size(), sink);
}

void Sorter::spill() {
  Run& run = runs_.emplace_back(context_.scratch_folder, context_.budget.threads);
  generations_.push_back(0);
  sort_held([&](const Batch& block) { run.write(block); });
  while (runs_.size() >= runs_per_merge && generations_[runs_.size() - runs_per_merge] == generations_.back()) {
    ::malloc_trim(0);
    merge_into_run(runs_per_merge);
  }
}

void Sorter::sort_held(const BatchSink& sink) {
  if (held_.empty()) return;
  const std::vector<Batch> batches = std::exchange(held_, {});
  held_bytes_ = 0;
  BlockBuilder out(block_bytes(), context_.budget.threads, sink);
  std::vector<Buffer<std::uint32_t>> row_bytes(batches.size());
  for_each_parallel(batches.size(), context_.budget.threads,
                    [&](std::size_t i) { row_bytes[i] = batches[i].row_bytes(); });
  for (const Batch& batch : batches) out.add_source(batch);
  for (const Entry& entry : sorted_entries(batches, context_.budget.threads)) {
    out.add({entry.batch, entry.row}, row_bytes[entry.batch][entry.row]);
  }
  out.flush();
}

void Sorter::merge_last(std::size_t count, const BatchSink& sink) {
  BlockBuilder out(block_bytes(), context_.budget.threads, sink);
  merge(std::span(runs_).last(count), out);
  runs_.erase(runs_.end() - static_cast<std::ptrdiff_t>(count), runs_.end());
  generations_.resize(runs_.size());
}

void Sorter::merge_into_run(std::size_t count) {
  const int generation = generations_[runs_.size() - count] + 1;
  Run merged(context_.scratch_folder, context_.budget.threads);
  merge_last(count, [&](const Batch& block) { merged.write(block); });
  runs_.push_back(std::move(merged));
  generations_.push_back(generation);
}

/// A merge holds up to two blocks of each run.
std::size_t Sorter::block_bytes() const {
  return context_.budget.sorter_bytes() / (2 * runs_per_merge);
}

}  // namespace nilas::worker
