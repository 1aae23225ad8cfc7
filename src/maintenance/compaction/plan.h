#pragma once

#include <unordered_set>

#include "maintenance/compaction/table_files.h"
#include "maintenance/worker/rewrite.h"

namespace nilas::maintenance {

struct CompactionPlan {
  std::vector<FileGroup> groups;
  RewriteOptions options;
  /// Data manifests that hold no input, by path.
  std::unordered_set<std::string> manifests_without_inputs;
  /// Whether more was worth rewriting than one run takes.
  bool partial = false;
  /// What is left alone and why, a sentence each.
  std::vector<std::string> notes;
};

CompactionPlan plan_compaction(const Job& job, const TableFiles& files);

}  // namespace nilas::maintenance
