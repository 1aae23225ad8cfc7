#include "worker/deletes/relocate.h"

#include <map>

#include <roaring/roaring64map.hh>

#include "worker/deletes/position_writer.h"
#include "worker/parquet/file_reader.h"

namespace nilas::worker {

void relocate_deletes(const Context& context, const Layout& layout, const protocol::DeleteFile& file,
                      const iceberg::Relocation& relocation) {
  // The new paths may be in another order.
  std::map<std::string, roaring::Roaring64Map> deleted;
  std::string uri;
  roaring::Roaring64Map* positions = nullptr;
  read_parquet(context, file.stored, {layout.leaves, file.rows}, [&](const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (positions == nullptr || batch.columns[0].value(row) != uri)
        positions = &deleted[relocation(uri = batch.columns[0].value(row))];
      positions->add(static_cast<std::uint64_t>(batch.columns[1].as<std::int64_t>()[row]));
    }
  });
  if (deleted.empty()) return;
  PositionWriter writer(context, layout);
  for (const auto& [path, rows] : deleted) {
    for (const std::uint64_t position : rows) writer.add(path, static_cast<std::int64_t>(position));
  }
  report(protocol::Finished{std::move(writer).finish()});
}

}  // namespace nilas::worker
