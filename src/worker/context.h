#pragma once

#include <algorithm>

#include "base/limits.h"
#include "iceberg/table_metadata.h"
#include "maintenance/worker/protocol.h"

/// The program `nilas-worker`. It keeps rows as Parquet does, a column for each leaf of the schema with repetition and
/// definition levels, so that nested types need no code of their own outside the matching of schemas.
namespace nilas::worker {

namespace protocol = maintenance::protocol;

/// How the worker shares out its memory. Reading, sorting and writing go on at once; what is left is for the allocator.
struct Budget {
  std::size_t total_bytes = 0;
  std::size_t threads = 1;

  [[nodiscard]] std::size_t batch_bytes() const { return std::min<std::size_t>(total_bytes / 256, 4 * limits::mib); }
  /// The pages and dictionaries of the files that are open.
  [[nodiscard]] std::size_t reader_bytes() const { return total_bytes / 8; }
  [[nodiscard]] std::size_t sorter_bytes() const { return total_bytes / 4; }
  /// The row group that is being built.
  [[nodiscard]] std::size_t writer_bytes() const { return total_bytes / 4; }
  /// A bit for each row of a group, or the filter of equality deletes.
  [[nodiscard]] std::size_t bitmap_bytes() const { return total_bytes / 8; }
};

struct Context {
  storage::ObjectStore& store;
  std::string scratch_folder;
  iceberg::TableMetadata table;
  Budget budget;
};

/// Tells the server. Thread-safe.
void report(const protocol::Event& event);

/// Tells the server that a file is being read for as long as this lives.
class Reading {
 public:
  explicit Reading(std::string uri) : uri_(std::move(uri)) { report(protocol::Opened{uri_}); }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;
  ~Reading() { report(protocol::Closed{uri_}); }

 private:
  std::string uri_;
};

/// For a `catch` block: throws the exception again as an `Error` that names the file. Throughout the worker, the kind
/// `unsupported` means that a group cannot be rewritten exactly and is left alone.
[[noreturn]] void rethrow_naming(std::string_view uri);

}  // namespace nilas::worker
