#include "worker/preview.h"

#include "worker/deletes/equality_deletes.h"
#include "worker/deletes/position_deletes.h"
#include "worker/rows/row_json.h"

namespace nilas::worker {
namespace {

/// Ends a scan early.
struct EnoughRows {};

}  // namespace

void preview(const Inputs& inputs, std::int64_t& wanted) {
  if (wanted == 0) return;
  RowSet deleted(inputs.rows());
  mark_position_deletes(inputs, deleted);
  mark_equality_deletes(inputs, deleted);
  const std::vector<iceberg::Field>& fields = inputs.context().table.current_schema().fields();
  const std::vector<Leaf> leaves = leaves_of(fields);
  try {
    inputs.scan({.leaves = leaves}, [&, number = std::int64_t{0}](const Batch& batch) mutable {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        if (deleted.contains(number++)) continue;
        report(protocol::Previewed{to_text(row_json(fields, leaves, batch, row))});
        if (--wanted == 0) throw EnoughRows();
      }
    });
  } catch (const EnoughRows&) {
    return;
  }
}

}  // namespace nilas::worker
