#include "worker/deletes/position_writer.h"

namespace nilas::worker {
namespace {

constexpr std::size_t positions_per_batch = 4096;

}  // namespace

PositionWriter::PositionWriter(const Context& context, const Layout& layout)
    : layout_(layout),
      writer_(context, layout,
              {.target_file_bytes = INT64_MAX, .columns = layout.columns, .on_file = [this](iceberg::ContentFile file) {
                 written_ = std::move(file);
               }}) {
  start_batch();
}

void PositionWriter::start_batch() {
  batch_ = {};
  for (const Leaf& leaf : layout_.leaves) batch_.columns.push_back({.shape = leaf.shape});
}

void PositionWriter::add(std::string_view path, std::int64_t position) {
  batch_.columns[0].add_bytes(path);
  batch_.columns[1].add_number(position);
  if (++batch_.rows < positions_per_batch) return;
  writer_.write(std::move(batch_));
  start_batch();
}

iceberg::ContentFile PositionWriter::finish() && {
  if (batch_.rows > 0) writer_.write(std::move(batch_));
  writer_.finish();
  return std::move(written_);
}

}  // namespace nilas::worker
