#pragma once

#include "worker/parquet/rolling_writer.h"

namespace nilas::worker {

/// Writes one Parquet file of position deletes.
class PositionWriter {
 public:
  PositionWriter(const Context& context, const Layout& layout);

  /// In order of path, then of position.
  void add(std::string_view path, std::int64_t position);
  iceberg::ContentFile finish() &&;

 private:
  void start_batch();

  const Layout& layout_;
  iceberg::ContentFile written_;
  RollingWriter writer_;
  Batch batch_;
};

}  // namespace nilas::worker
