#pragma once

#include "worker/context.h"
#include "worker/parquet/projection.h"
#include "worker/threads.h"

namespace nilas::worker {

struct ReadOptions {
  std::span<const Leaf> leaves;
  /// How many the manifest says that the file has.
  std::int64_t rows = 0;
  /// Null for a delete file, which must have every leaf.
  const Identities* identities = nullptr;
};

/// Hands `sink` every row of a Parquet file, in order, in batches of about the budget's size with a column for each
/// leaf. Every byte is verified. Throws, naming the file, `corrupt` when it cannot be read and `unsupported` when it
/// cannot be read exactly as these leaves. What `sink` throws passes through.
void read_parquet(const Context& context, const protocol::StoredFile& file, const ReadOptions& options,
                  const BatchSink& sink);

/// How many files of up to this size may be read at once.
std::size_t parallel_readers(const Budget& budget, std::int64_t file_bytes, std::size_t leaves);

}  // namespace nilas::worker
