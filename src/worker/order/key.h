#pragma once

#include "iceberg/sort_order.h"
#include "worker/rows/batch.h"
#include "worker/rows/leaf.h"

/// Keys are bytes that compare, unsigned, as their rows do. No key is the start of another with the same parts.
namespace nilas::worker {

/// Values of one type are in Iceberg's order: -0.0 before 0.0, and every NaN the same and last.
void append_ordered(Buffer<char>& key, const iceberg::ValueView& value, bool ascending = true, bool nulls_first = true);

struct KeyPart {
  const Leaf* leaf = nullptr;
  /// Which of a batch's columns is the leaf's.
  std::size_t column = 0;
  iceberg::SortField order;

  void append_to(Buffer<char>& key, const Batch& batch, std::size_t row) const;
};

/// A key for each row.
Column make_keys(std::span<const KeyPart> parts, const Batch& batch);

}  // namespace nilas::worker
