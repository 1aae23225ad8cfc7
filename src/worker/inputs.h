#pragma once

#include "worker/context.h"
#include "worker/rows/leaf.h"
#include "worker/threads.h"

namespace nilas::worker {

/// Where a batch starts among the inputs of a group.
struct Origin {
  const protocol::DataFile& file;
  std::int64_t position = 0;
  /// In the numbering of the whole group.
  std::int64_t row = 0;
};

/// The data files of one group.
class Inputs {
 public:
  /// Throws `unsupported` when they have too many rows to keep a bit for each.
  Inputs(const Context& context, const protocol::Group& group);

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const protocol::Group& group() const { return group_; }
  [[nodiscard]] std::int64_t rows() const { return first_rows_.back(); }
  [[nodiscard]] std::int64_t first_row(std::size_t input) const { return first_rows_[input]; }

  struct Scan {
    std::span<const Leaf> leaves;
    std::function<bool(const protocol::DataFile&)> wants = [](const protocol::DataFile&) { return true; };
    /// Runs on the threads that read.
    std::function<Batch(Batch, const Origin&)> prepare = [](Batch batch, const Origin&) { return batch; };
  };
  /// Reads several files at once, and hands `consume` the batches in order.
  void scan(const Scan& scan, const BatchSink& consume) const;

  /// The indexes of those that cannot be read exactly as these leaves. It reads them all.
  [[nodiscard]] std::vector<std::uint32_t> find_unfit(std::span<const Leaf> leaves) const;

 private:
  const Context& context_;
  const protocol::Group& group_;
  std::vector<std::int64_t> first_rows_{0};
};

}  // namespace nilas::worker
