#pragma once

#include <unordered_map>

#include "iceberg/snapshot.h"

namespace nilas::maintenance {

/// What a snapshot's summary says about who will come back for it.
struct SnapshotMarks {
  /// The streaming writers that find their place by this snapshot, each in words: "Flink job ID".
  std::vector<std::string> writers;
  /// The write-audit-publish id under which it was staged, and the one that it publishes.
  std::optional<std::string> staged_as;
  std::optional<std::string> publishes;
};

/// Parses each summary once, so that a plan can be made again quickly while writers wait.
class MarkReader {
 public:
  const SnapshotMarks& of(const iceberg::SnapshotPtr& snapshot);

 private:
  std::unordered_map<iceberg::SnapshotPtr, SnapshotMarks> known_;
};

}  // namespace nilas::maintenance
