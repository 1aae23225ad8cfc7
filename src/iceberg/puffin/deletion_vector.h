#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

/// Puffin's `deletion-vector-v1` blobs.
namespace nilas::iceberg {

/// Calls `visit` with each position below `end`, in ascending order. `blob` is the range that a manifest entry gives.
/// Throws `invalid` when it is malformed or fails its checksum.
void read_deletion_vector(std::string_view blob, std::int64_t end, const std::function<void(std::int64_t)>& visit);

/// A Puffin file whose vectors, each at its old offset, are for the data files that `rename` gives. Throws `invalid`
/// when the file or a vector is damaged.
std::string change_referenced_files(std::string_view file, const std::function<std::string(std::string_view)>& rename);

/// A Puffin file that holds one vector.
struct DeletionVectorFile {
  std::string bytes;
  std::int64_t content_offset = 0;
  std::int64_t content_size_bytes = 0;
  std::int64_t cardinality = 0;
};

class DeletionVectorWriter {
 public:
  DeletionVectorWriter();
  ~DeletionVectorWriter();

  void add(std::int64_t position);
  DeletionVectorFile finish(std::string_view referenced_data_file) &&;

 private:
  struct Positions;
  std::unique_ptr<Positions> positions_;
};

}  // namespace nilas::iceberg
