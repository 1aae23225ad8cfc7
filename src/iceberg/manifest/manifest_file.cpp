#include "iceberg/manifest/manifest_file.h"

namespace nilas::iceberg {

std::size_t ManifestFile::memory_bytes() const {
  const auto size = [](const std::optional<std::string>& bytes) { return bytes ? bytes->size() : 0; };
  std::size_t total = sizeof(ManifestFile) + path.size() + size(key_metadata);
  if (!partitions) return total;
  for (const PartitionSummary& summary : *partitions) {
    total += sizeof(summary) + size(summary.lower_bound) + size(summary.upper_bound);
  }
  return total;
}

}  // namespace nilas::iceberg
