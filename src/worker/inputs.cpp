#include "worker/inputs.h"

#include "base/error.h"
#include "worker/parquet/file_reader.h"

namespace nilas::worker {

Inputs::Inputs(const Context& context, const protocol::Group& group) : context_(context), group_(group) {
  const auto most_rows = static_cast<std::int64_t>(8 * context.budget.bitmap_bytes());
  for (const protocol::DataFile& file : group.inputs) {
    if (file.rows < 0 || file.rows > most_rows - rows()) {
      fail(ErrorKind::unsupported, "With the {} rows of {}, a group has more than the {} that --worker-memory allows.",
           file.rows, file.stored.uri, most_rows);
    }
    first_rows_.push_back(rows() + file.rows);
  }
}

void Inputs::scan(const Scan& scan, const BatchSink& consume) const {
  std::vector<std::size_t> wanted;
  std::int64_t largest = 0;
  for (std::size_t input = 0; input < group_.inputs.size(); ++input) {
    if (!scan.wants(group_.inputs[input])) continue;
    wanted.push_back(input);
    largest = std::max(largest, group_.inputs[input].stored.content.size);
  }
  const auto read = [&](std::size_t turn, const BatchSink& sink) {
    const protocol::DataFile& file = group_.inputs[wanted[turn]];
    std::int64_t position = 0;
    read_parquet(context_, file.stored, {scan.leaves, file.rows, &group_.identities}, [&](Batch batch) {
      const Origin origin{file, position, first_rows_[wanted[turn]] + position};
      position += static_cast<std::int64_t>(batch.rows);
      sink(scan.prepare(std::move(batch), origin));
    });
  };
  produce_in_order(wanted.size(), parallel_readers(context_.budget, largest, scan.leaves.size()),
                   2 * context_.budget.batch_bytes(), read, consume);
}

std::vector<std::uint32_t> Inputs::find_unfit(std::span<const Leaf> leaves) const {
  std::vector<std::uint32_t> unfit;
  for (std::uint32_t input = 0; input < group_.inputs.size(); ++input) {
    const protocol::DataFile& file = group_.inputs[input];
    try {
      read_parquet(context_, file.stored, {leaves, file.rows, &group_.identities}, [](const Batch&) {});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unsupported) throw;
      unfit.push_back(input);
    }
  }
  return unfit;
}

}  // namespace nilas::worker
