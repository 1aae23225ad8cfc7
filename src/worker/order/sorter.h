#pragma once

#include "worker/context.h"
#include "worker/order/run.h"
#include "worker/threads.h"

namespace nilas::worker {

/// Sorts any number of rows by their last column, a key (`key.h`), within the budget: what does not fit goes to the
/// scratch folder in sorted runs, which are merged. Rows with equal keys keep their order.
class Sorter {
 public:
  explicit Sorter(const Context& context) : context_(context) {}

  void add(Batch batch);
  void finish(const BatchSink& sink) &&;

 private:
  void spill();
  void sort_held(const BatchSink& sink);
  void merge_last(std::size_t count, const BatchSink& sink);
  void merge_into_run(std::size_t count);
  [[nodiscard]] std::size_t block_bytes() const;

  const Context& context_;
  std::vector<Batch> held_;
  std::size_t held_bytes_ = 0;
  std::vector<Run> runs_;
  /// For each run, how many merges its rows have been through. They never rise along the list.
  std::vector<int> generations_;
};

}  // namespace nilas::worker
