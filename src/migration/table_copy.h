#pragma once

#include <array>
#include <map>
#include <mutex>
#include <set>

#include "iceberg/manifest/manifest_entry.h"
#include "iceberg/manifest/manifest_file.h"
#include "iceberg/relocation/relocation.h"
#include "migration/checked_file.h"

namespace nilas::migration {

struct CopyTally {
  std::int64_t files = 0;
  std::int64_t bytes = 0;
  /// Of those, what an earlier try had copied.
  std::int64_t resumed_files = 0;
};

/// Copies every file that a table's snapshots need to another location. It only reads the source.
class TableCopy {
 public:
  /// Says how many bytes are done, of about how many. It is called from several threads, one at a time.
  using Progress = std::function<void(std::int64_t done, std::int64_t total)>;

  /// When it `resumes`, a file that the target has at the right size is not copied again.
  TableCopy(Files& source, Files& target, iceberg::Relocation relocation, bool resumes, Progress progress)
      : source_(source),
        target_(target),
        relocation_(std::move(relocation)),
        resumes_(resumes),
        progress_(std::move(progress)) {}

  /// Gives the text of the copy's metadata. Called again with a later state of the table, it copies what is new.
  /// Throws, naming the file, when one is missing or damaged.
  std::string run(const iceberg::TableMetadata& table);
  [[nodiscard]] const CopyTally& tally() const { return tally_; }

 private:
  struct Found {
    std::vector<SourceFile> plain;
    std::vector<SourceFile> with_paths;
  };

  std::vector<iceberg::ManifestFile> new_manifests(std::span<const iceberg::Snapshot* const> snapshots);
  void copy_manifests(const iceberg::TableMetadata& table, std::span<const iceberg::ManifestFile> manifests);
  void note(const iceberg::ContentFile& file, Found& found);
  void copy_list(const std::string& uri);
  void copy_plain(const SourceFile& file);
  void write(const std::string& old_uri, std::string_view bytes);
  bool is_new(std::string_view uri);
  void count(std::int64_t files, std::int64_t bytes);

  Files& source_;
  Files& target_;
  iceberg::Relocation relocation_;
  bool resumes_;
  Progress progress_;

  std::mutex mutex_;
  /// The start of the SHA-256 of each address: a table may have millions.
  std::set<std::array<char, 16>> seen_;
  std::map<std::string, std::int64_t, std::less<>> manifest_lengths_;
  std::map<std::string, iceberg::ContentFile, std::less<>> rewritten_;
  std::int64_t found_bytes_ = 0;
  std::int64_t expected_bytes_ = 0;
  CopyTally tally_;
};

}  // namespace nilas::migration
