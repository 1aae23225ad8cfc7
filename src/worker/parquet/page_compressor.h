#pragma once

#include <memory>

#include <arrow/util/compression.h>

#include "worker/rows/column.h"

namespace nilas::worker {

/// Compresses the pages of one column.
class PageCompressor {
 public:
  PageCompressor(arrow::Compression::type codec, int level);

  /// When `bytes` are just those of an input's page, and that is about as small as this would make it, it gives that.
  std::shared_ptr<arrow::Buffer> compress(std::span<const char> bytes, const StoredPage* original = nullptr);

  [[nodiscard]] bool compresses() const { return codec_ != nullptr; }

 private:
  [[nodiscard]] std::string compress_anew(std::span<const char> bytes) const;

  /// Null for none.
  std::unique_ptr<arrow::util::Codec> codec_;
  std::size_t originals_ = 0;
  bool originals_are_small_ = false;
};

}  // namespace nilas::worker
