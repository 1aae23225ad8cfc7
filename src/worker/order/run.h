#pragma once

#include <optional>

#include "worker/rows/batch.h"
#include "worker/scratch_file.h"

namespace nilas::worker {

/// Batches with the same shapes, kept compressed in a scratch file: all are written, then each is read once.
class Run {
 public:
  Run(const std::string& scratch_folder, std::size_t threads)
      : file_(ScratchFile::temporary(scratch_folder)), threads_(threads) {}

  void write(const Batch& batch);
  std::optional<Batch> read();

 private:
  ScratchFile file_;
  std::size_t threads_;
  std::vector<Shape> shapes_;
  std::int64_t offset_ = 0;
};

}  // namespace nilas::worker
