#include "worker/carry_over.h"

#include "iceberg/puffin/deletion_vector.h"
#include "worker/deletes/position_deletes.h"
#include "worker/deletes/position_writer.h"
#include "worker/position_map.h"

namespace nilas::worker {
namespace {

/// The deleted rows of one output.
struct Losses {
  const protocol::Output& output;
  const RowSet& rows;
  std::int64_t first_row = 0;

  /// The first deleted position from this one on, or else the output's number of rows.
  [[nodiscard]] std::int64_t next(std::int64_t position) const {
    return rows.find(first_row + position, first_row + output.rows) - first_row;
  }
};

iceberg::ContentFile write_vector(const Context& context, const Losses& losses) {
  iceberg::DeletionVectorWriter writer;
  for (std::int64_t at = losses.next(0); at < losses.output.rows; at = losses.next(at + 1)) writer.add(at);
  const iceberg::DeletionVectorFile vector = std::move(writer).finish(losses.output.uri);
  const std::string name = next_scratch_name();
  ScratchFile(context.scratch_folder + '/' + name).append(vector.bytes);
  report(protocol::Grew{name, std::ssize(vector.bytes)});
  return {.content = iceberg::FileContent::position_deletes,
          .format = "PUFFIN",
          .record_count = vector.cardinality,
          .size_bytes = std::ssize(vector.bytes),
          .content_offset = vector.content_offset,
          .content_size_bytes = vector.content_size_bytes};
}

iceberg::ContentFile write_positions(const Context& context, const Layout& layout, const Losses& losses) {
  PositionWriter writer(context, layout);
  for (std::int64_t at = losses.next(0); at < losses.output.rows; at = losses.next(at + 1))
    writer.add(losses.output.uri, at);
  return std::move(writer).finish();
}

}  // namespace

void carry_over(const Inputs& inputs, const Layout& layout) {
  const Context& context = inputs.context();
  RowSet deleted(inputs.rows());
  mark_position_deletes(inputs, deleted);
  std::int64_t output_rows = 0;
  for (const protocol::Output& output : inputs.group().outputs) output_rows += output.rows;
  const RowSet moved = follow_rows(inputs.group().position_map, deleted, output_rows);

  std::int64_t first_row = 0;
  for (const protocol::Output& output : inputs.group().outputs) {
    const Losses losses{output, moved, std::exchange(first_row, first_row + output.rows)};
    if (losses.next(0) == output.rows) continue;
    iceberg::ContentFile file =
        context.table.format_version >= 3 ? write_vector(context, losses) : write_positions(context, layout, losses);
    file.referenced_data_file = output.uri;
    report(protocol::Finished{std::move(file)});
  }
}

}  // namespace nilas::worker
