#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nilas::iceberg {

enum class ManifestContent : std::uint8_t { data, deletes };

/// The values that one partition field takes in a manifest. Bounds are in the binary single-value form.
struct PartitionSummary {
  bool contains_null = false;
  std::optional<bool> contains_nan;
  std::optional<std::string> lower_bound;
  std::optional<std::string> upper_bound;

  bool operator==(const PartitionSummary&) const = default;
};

/// How many entries of one status a manifest has, and their rows. v1 may leave them unknown.
struct EntryCounts {
  std::optional<std::int32_t> files;
  std::optional<std::int64_t> rows;

  bool operator==(const EntryCounts&) const = default;
};

/// One entry of a manifest list.
struct ManifestFile {
  std::string path;
  std::int64_t length = 0;
  std::int32_t spec_id = 0;
  ManifestContent content = ManifestContent::data;
  std::int64_t sequence_number = 0;
  std::int64_t min_sequence_number = 0;
  std::int64_t added_snapshot_id = 0;
  EntryCounts added;
  EntryCounts existing;
  EntryCounts deleted;
  /// One for each field of the spec.
  std::optional<std::vector<PartitionSummary>> partitions;
  std::optional<std::string> key_metadata;
  std::optional<std::int64_t> first_row_id;

  [[nodiscard]] bool may_have_live_files() const { return added.files != 0 || existing.files != 0; }
  /// About how much memory this takes.
  [[nodiscard]] std::size_t memory_bytes() const;

  bool operator==(const ManifestFile&) const = default;
};

}  // namespace nilas::iceberg
