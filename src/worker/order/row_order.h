#pragma once

#include "worker/inputs.h"
#include "worker/order/key.h"

namespace nilas::worker {

/// The order in which a group's rows are written: that of the inputs, the table's sort order, or a Z-order curve
/// through the fields of that sort order.
class RowOrder {
 public:
  /// `leaves` are those of the batches to come. A sort order that is empty, or that cannot be applied, keeps the order
  /// of the inputs. For a Z-order it reads the fields of every input.
  RowOrder(const Inputs& inputs, protocol::Task task, std::span<const Leaf> leaves);

  [[nodiscard]] bool needs_sort() const { return !parts_.empty(); }
  /// For the manifest: 0 unless the rows are in the table's sort order.
  [[nodiscard]] std::int32_t sort_order_id() const { return sort_order_id_; }
  [[nodiscard]] Column keys(const Batch& batch) const;

 private:
  void sample(const Inputs& inputs);

  std::vector<KeyPart> parts_;
  std::int32_t sort_order_id_ = 0;
  /// For a Z-order, sorted samples of each part. The curve runs through ranks among them rather than through values,
  /// so that each field has its share of the bits, whatever its range and skew.
  std::vector<std::vector<std::string>> samples_;
};

}  // namespace nilas::worker
