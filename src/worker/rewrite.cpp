#include "worker/rewrite.h"

#include <cmath>

#include "base/error.h"
#include "worker/deletes/equality_deletes.h"
#include "worker/deletes/position_deletes.h"
#include "worker/order/row_order.h"
#include "worker/order/sorter.h"
#include "worker/parquet/rolling_writer.h"
#include "worker/position_map.h"

namespace nilas::worker {
namespace {

/// Gives each row without a value `first`, plus `step` for each row before it.
void inherit(Column& column, std::uint64_t first, std::uint64_t step) {
  if (column.defs.empty()) return;
  Column filled{.shape = column.shape};
  filled.bytes.resize(column.defs.size() * sizeof(first));
  const auto* own = column.as<std::uint64_t>();
  for (std::size_t row = 0; row < column.defs.size(); ++row) {
    const std::uint64_t value = column.defs[row] == column.shape.max_def ? *own++ : first + (row * step);
    std::memcpy(filled.bytes.data() + (row * sizeof(value)), &value, sizeof(value));
  }
  column = std::move(filled);
}

/// The last two columns are those of `lineage_fields`. Rows of a file from before the table became v3 may have no id
/// yet; they inherit one from the output.
void inherit_lineage(Batch& batch, const Origin& origin) {
  if (const std::optional<std::int64_t> first = origin.file.first_row_id) {
    inherit(batch.columns[batch.columns.size() - 2], static_cast<std::uint64_t>(*first) + origin.position, 1);
  }
  inherit(batch.columns.back(), origin.file.sequence_number, 0);
}

/// Adds a column of the rows' numbers in the group.
Batch live_rows(Batch batch, std::int64_t first_row, const RowSet& deleted) {
  Column numbers{.shape = number_shape};
  numbers.bytes.resize(batch.rows * sizeof(first_row));
  numbers.bytes.resize(0);
  Buffer<RowRef> live;
  for (std::uint32_t row = 0; row < batch.rows; ++row) {
    if (deleted.contains(first_row + row)) continue;
    live.push_back({0, row});
    numbers.add_number(first_row + row);
  }
  batch = keep_rows(std::move(batch), live);
  batch.columns.push_back(std::move(numbers));
  return batch;
}

bool has_nan(const Leaf& leaf, const Column& column) {
  const auto any = [](auto values) {
    return std::ranges::any_of(values, [](auto value) { return std::isnan(value); });
  };
  if (leaf.physical == Physical::float32) return any(std::span(column.as<float>(), column.values()));
  return any(std::span(column.as<double>(), column.values()));
}

/// Arrow leaves NaN out of a row group's statistics, and engines that take NaN for the greatest value then skip rows
/// that match. So, as in Java's files, a column with a NaN gets none. Inputs that do not say are read to find out.
std::vector<ColumnSettings> without_statistics_for_nan(const Inputs& inputs, const Layout& layout) {
  std::vector<ColumnSettings> columns = layout.columns;
  std::vector<std::size_t> doubtful;
  std::vector<Leaf> leaves;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Leaf& leaf = layout.leaves[i];
    if (!leaf.is_floating()) continue;
    // Nothing skips row groups by what lists and maps hold.
    if (leaf.shape.max_rep > 0) columns[i].statistics = false;
    for (const protocol::DataFile& file : inputs.group().inputs) {
      const std::int64_t* count = iceberg::find_column(file.nan_counts, leaf.field().id);
      if (count != nullptr && *count != 0) columns[i].statistics = false;
    }
    if (!columns[i].statistics) continue;
    doubtful.push_back(i);
    leaves.push_back(leaf);
  }
  const auto is_silent = [&](const protocol::DataFile& file) {
    return std::ranges::any_of(
        leaves, [&](const Leaf& leaf) { return iceberg::find_column(file.nan_counts, leaf.field().id) == nullptr; });
  };
  inputs.scan({leaves, is_silent}, [&](const Batch& batch) {
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      if (has_nan(leaves[i], batch.columns[i])) columns[doubtful[i]].statistics = false;
    }
  });
  return columns;
}

}  // namespace

void rewrite(const Inputs& inputs, const Layout& layout, const protocol::Request& request) {
  const Context& context = inputs.context();
  RowSet deleted(inputs.rows());
  mark_position_deletes(inputs, deleted);
  mark_equality_deletes(inputs, deleted);
  const RowOrder order(inputs, request.task, layout.leaves);

  const std::int64_t live = inputs.rows() - deleted.count();
  std::int64_t written = 0;
  const auto on_file = [&](iceberg::ContentFile file) {
    written += file.record_count;
    file.sort_order_id = order.sort_order_id();
    report(protocol::Finished{std::move(file)});
  };
  RollingWriter writer(context, layout,
                       {request.target_file_bytes, live, without_statistics_for_nan(inputs, layout), on_file});
  PositionMapWriter positions(inputs.group().position_map, inputs.rows());
  const auto write = [&](Batch batch) {
    report(protocol::Advanced{static_cast<std::int64_t>(batch.rows)});
    positions.add({batch.columns[layout.leaves.size()].as<std::int64_t>(), batch.rows});
    writer.write(std::move(batch));
  };

  const auto prepare = [&](Batch batch, const Origin& origin) {
    const std::size_t read = batch.rows;
    if (context.table.format_version >= 3) inherit_lineage(batch, origin);
    batch = live_rows(std::move(batch), origin.row, deleted);
    if (order.needs_sort()) batch.columns.push_back(order.keys(batch));
    report(protocol::Advanced{static_cast<std::int64_t>(read + (read - batch.rows))});
    return batch;
  };
  const Inputs::Scan scan{.leaves = layout.leaves, .prepare = prepare};
  if (order.needs_sort()) {
    Sorter sorter(context);
    inputs.scan(scan, [&](Batch batch) { sorter.add(std::move(batch)); });
    std::move(sorter).finish(write);
  } else {
    inputs.scan(scan, write);
  }
  writer.finish();
  positions.finish();
  if (written != live) fail(ErrorKind::internal, "A rewrite wrote {} rows where {} were live", written, live);
}

}  // namespace nilas::worker
