#include "worker/order/run.h"

#include <snappy.h>

#include "base/error.h"
#include "worker/threads.h"

namespace nilas::worker {
namespace {

constexpr std::size_t parallel_run_bytes = std::size_t{256} * 1024;

[[noreturn]] void fail_damaged() {
  fail(ErrorKind::internal, "A scratch file of the worker is damaged");
}

void each_stored_buffer(auto& column, auto visit) {
  visit(column.defs);
  visit(column.reps);
  visit(column.bytes);
  visit(column.ends);
}

Buffer<char> pack(const Column& column) {
  Buffer<char> packed;
  each_stored_buffer(column, [&]<typename T>(const Buffer<T>& buffer) {
    const std::size_t bytes = buffer.size() * sizeof(T);
    std::size_t size = 0;
    char* to = packed.extend(sizeof(size) + snappy::MaxCompressedLength(bytes));
    if (bytes > 0) snappy::RawCompress(reinterpret_cast<const char*>(buffer.data()), bytes, to + sizeof(size), &size);
    std::memcpy(to, &size, sizeof(size));
    packed.resize(to + sizeof(size) + size - packed.data());
  });
  return packed;
}

Column unpack(Shape shape, const char* from) {
  Column column{.shape = shape};
  each_stored_buffer(column, [&]<typename T>(Buffer<T>& buffer) {
    std::size_t size = 0;
    std::memcpy(&size, from, sizeof(size));
    const char* packed = std::exchange(from, from + sizeof(size) + size) + sizeof(size);
    if (size == 0) return;
    std::size_t bytes = 0;
    if (!snappy::GetUncompressedLength(packed, size, &bytes)) fail_damaged();
    if (!snappy::RawUncompress(packed, size, reinterpret_cast<char*>(buffer.extend(bytes / sizeof(T))))) fail_damaged();
  });
  column.index();
  return column;
}

std::span<char> bytes_of(std::vector<std::size_t>& numbers) {
  return {reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(std::size_t)};
}

}  // namespace

// A batch is its number of rows, where each column ends, and the columns.
void Run::write(const Batch& batch) {
  const std::size_t count = batch.columns.size();
  while (shapes_.size() < count) shapes_.push_back(batch.columns[shapes_.size()].shape);
  std::vector<Buffer<char>> packed(count);
  for_each_parallel(count, batch.memory_bytes() < parallel_run_bytes ? 1 : threads_,
                    [&](std::size_t i) { packed[i] = pack(batch.columns[i]); });
  std::vector<std::size_t> head{batch.rows, 0};
  for (const Buffer<char>& column : packed) head.push_back(head.back() + column.size());
  Buffer<char> whole;
  whole.append(bytes_of(head));
  for (const Buffer<char>& column : packed) whole.append(column);
  file_.append({whole.data(), whole.size()});
}

std::optional<Batch> Run::read() {
  if (offset_ == file_.size()) return std::nullopt;
  const auto read_next = [&](std::span<char> into) {
    if (file_.read(offset_, into) != into.size()) fail_damaged();
    offset_ += std::ssize(into);
  };
  std::vector<std::size_t> head(2 + shapes_.size());
  read_next(bytes_of(head));
  Buffer<char> packed;
  packed.resize(head.back());
  read_next(packed);
  Batch batch{.rows = head[0], .columns = std::vector<Column>(shapes_.size())};
  for_each_parallel(shapes_.size(), packed.size() < parallel_run_bytes ? 1 : threads_,
                    [&](std::size_t i) { batch.columns[i] = unpack(shapes_[i], packed.data() + head[1 + i]); });
  return batch;
}

}  // namespace nilas::worker
