#pragma once

#include <span>

#include "catalog/metadata_file.h"
#include "iceberg/manifest/manifest_entry.h"
#include "maintenance/job.h"
#include "storage/s3/place.h"

/// Has `nilas-worker` rewrite a table's files. Nothing here commits.
namespace nilas::maintenance {

struct RewriteInput {
  /// With the numbers that it inherits filled in, `first_row_id` too.
  iceberg::ManifestEntry entry;
  /// Indexes of those of the group's deletes that apply to it. One may leave out an equality delete file with a higher
  /// sequence number only because it cannot match.
  std::vector<std::size_t> deletes;
};

/// Data files of one partition of one spec. The outputs stay in that partition. Bin-packing keeps the order of inputs.
struct FileGroup {
  std::int32_t spec_id = 0;
  std::vector<iceberg::Value> partition;
  std::vector<RewriteInput> inputs;
  std::vector<iceberg::ManifestEntry> deletes;
};

struct RewriteOptions {
  /// `sort` and `z_order` go by the table's default sort order. Without one, each strategy bin-packs.
  Strategy strategy = Strategy::automatic;
  std::int64_t target_file_bytes = 512 * limits::mib;
};

/// Where each row of a group went, in a scratch file that is removed with the last handle on it.
class PositionMap;

struct RewrittenGroup {
  /// Stored as objects of the table, with metrics, split offsets and sort order id. None when no row was left.
  /// In v3 each row holds its lineage, and `first_row_id` is left for the manifest list to assign.
  std::vector<iceberg::ContentFile> outputs;
  std::shared_ptr<const PositionMap> positions;
  /// When set, the group cannot be rewritten exactly and must stay as it is: a sentence that names the file and why.
  std::optional<std::string> left_alone;
  /// When set, the group was rewritten without some of its inputs: such a sentence about them.
  std::optional<std::string> left_out;
};

/// Position deletes for the inputs of a group that were committed after the group was planned.
struct LateDeletes {
  const FileGroup* group = nullptr;
  const RewrittenGroup* rewritten = nullptr;
  /// Position delete files and deletion vectors. What they say of other files, or of rows that the rewrite dropped, is
  /// ignored.
  std::vector<iceberg::ContentFile> deletes;
};

struct WorkerSettings {
  /// The path of `nilas-worker`.
  std::string program;
  /// That of the `LocalObjectStore`.
  std::string storage_folder;
  /// In its place, if set.
  std::optional<storage::S3Place> storage_service;
  /// For this process alone.
  std::string scratch_folder;
  std::int64_t memory_bytes = 1024 * limits::mib;
};

/// Each call runs one process at a time, at low priority. Any failure throws, naming the file concerned, and leaves
/// nothing behind but objects that nothing refers to. Thread-safe.
class Worker {
 public:
  /// Creates the scratch folder, or empties it.
  explicit Worker(WorkerSettings settings);

  /// A result for each group, in their order, in the current schema of `table`. Reports progress in rows read, and
  /// throws soon after the job is told to stop. Inputs that turn out not to fit the table are taken out of their group,
  /// if the rest are still worth rewriting.
  [[nodiscard]] std::vector<RewrittenGroup> rewrite(const Job& job, const catalog::Loaded& table,
                                                    std::span<FileGroup> groups, const RewriteOptions& options) const;

  /// For each item of `late`, stored delete files that delete the same rows from its outputs: one for each output that
  /// lost any, with `referenced_data_file` and the group's partition. They are deletion vectors when `table` is v3,
  /// else position delete files. Each call stands alone: pass all the deletes that have landed, and use the last
  /// result. It runs at normal priority, since a writer may be waiting, and starts no process when there are no
  /// deletes.
  [[nodiscard]] std::vector<std::vector<iceberg::ContentFile>> carry_over(const Job& job, const catalog::Loaded& table,
                                                                          std::span<const LateDeletes> late) const;

  /// Hands `take` the first `rows` live rows of the groups, each as a JSON array. Returns why any could not be read.
  [[nodiscard]] std::vector<std::string> preview(const Job& job, const catalog::Loaded& table,
                                                 std::span<const FileGroup> groups, std::size_t rows,
                                                 const std::function<void(std::string_view)>& take) const;

 private:
  WorkerSettings settings_;
};

/// Whether a data file's name says that the worker wrote it.
inline bool is_compaction_output(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("compacted-");
}

/// Why no file of the table can be rewritten exactly, as a sentence.
std::optional<std::string> why_not_rewritable(const iceberg::TableMetadata& table);
/// Why a data file cannot be rewritten, or a delete file applied, as a clause such as "in ORC format" or "encrypted".
std::optional<std::string> why_not_rewritable(const catalog::Entry& table, const iceberg::ContentFile& file);

}  // namespace nilas::maintenance
