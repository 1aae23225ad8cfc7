#include "worker/deletes/position_deletes.h"

#include <unordered_map>

#include "base/error.h"
#include "iceberg/puffin/deletion_vector.h"
#include "worker/parquet/file_reader.h"

namespace nilas::worker {
namespace {

/// The rows of the group that one input has.
struct Span {
  std::int64_t first = 0;
  std::int64_t rows = 0;
};

class Marker {
 public:
  Marker(const Inputs& inputs, RowSet& deleted) : inputs_(inputs), deleted_(deleted) {
    for (const protocol::DataFile& file : inputs.group().inputs) by_uri_.emplace(file.stored.uri, by_uri_.size());
  }

  void mark_vector(std::size_t index) {
    const protocol::DeleteFile& file = inputs_.group().deletes[index];
    const std::vector<Span> targets = targets_of(index, file.referenced_data_file);
    if (targets.empty()) return;
    const Reading reading(file.stored.uri);
    try {
      const auto [offset, length] = file.range;
      if (offset < 0 || length < 0 || length > file.stored.content.size - offset) {
        refuse("its manifest entry points past its end");
      }
      storage::ContentReader reader(inputs_.context().store, file.stored.key, file.stored.content, file.range);
      std::string blob;
      for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next()) blob += piece;
      for (const Span& target : targets) {
        iceberg::read_deletion_vector(blob, target.rows,
                                      [&](std::int64_t position) { deleted_.add(target.first + position); });
      }
    } catch (const Error&) {
      rethrow_naming(file.stored.uri);
    }
  }

  void mark_file(std::size_t index) {
    const protocol::DeleteFile& file = inputs_.group().deletes[index];
    std::string uri;
    std::vector<Span> targets;
    read_parquet(inputs_.context(), file.stored, {leaves_, file.rows}, [&](const Batch& batch) {
      for (std::size_t row = 0; row < batch.rows; ++row) {
        if (batch.columns[0].value(row) != uri) targets = targets_of(index, uri = batch.columns[0].value(row));
        const std::int64_t position = batch.columns[1].as<std::int64_t>()[row];
        for (const Span& target : targets) {
          if (position >= 0 && position < target.rows) deleted_.add(target.first + position);
        }
      }
    });
  }

 private:
  /// Paths are compared as they are spelled, as engines do. A file that was appended twice is two inputs.
  [[nodiscard]] std::vector<Span> targets_of(std::size_t deletes, std::string_view uri) const {
    std::vector<Span> targets;
    for (auto [found, end] = by_uri_.equal_range(uri); found != end; ++found) {
      const protocol::DataFile& file = inputs_.group().inputs[found->second];
      if (std::ranges::binary_search(file.deletes, deletes)) {
        targets.push_back({inputs_.first_row(found->second), file.rows});
      }
    }
    return targets;
  }

  const Inputs& inputs_;
  RowSet& deleted_;
  std::vector<Leaf> leaves_ = leaves_of(position_delete_fields());
  std::unordered_multimap<std::string_view, std::size_t> by_uri_;
};

}  // namespace

void mark_position_deletes(const Inputs& inputs, RowSet& deleted) {
  const std::vector<protocol::DeleteFile>& deletes = inputs.group().deletes;
  if (deletes.empty()) return;
  Marker marker(inputs, deleted);
  for_each_parallel(deletes.size(), inputs.context().budget.threads, [&](std::size_t index) {
    if (deletes[index].kind == protocol::DeleteKind::vector) marker.mark_vector(index);
    if (deletes[index].kind == protocol::DeleteKind::positions) marker.mark_file(index);
  });
}

}  // namespace nilas::worker
