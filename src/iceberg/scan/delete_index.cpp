#include "iceberg/scan/delete_index.h"

#include <algorithm>

#include "base/error.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/scan/value_range.h"

namespace nilas::iceberg {
namespace {

/// A hash table's node, its bucket and a short vector.
constexpr std::size_t group_bytes = 104;

bool is_below(const ValueView& upper, const ValueView& lower) {
  return !is_null(upper) && !is_null(lower) && compare(upper, lower) < 0;
}

bool may_share_value(const ValueRange& a, const ValueRange& b, bool required) {
  if (a.may_have_nan && b.may_have_nan) return true;
  if (!required) {
    if (a.may_have_null && b.may_have_null) return true;
    if (a.only_null || b.only_null) return false;
  }
  return !is_below(a.upper, b.lower) && !is_below(b.upper, a.lower);
}

}  // namespace

DeleteIndex::Group& DeleteIndex::group(Groups& groups, std::string_view key) {
  const auto found = groups.find(key);
  return found != groups.end() ? found->second : groups[text_.keep(key)];
}

void DeleteIndex::add_equality_columns(const TableMetadata& table, const ContentFile& file) {
  if (file.equality_ids.empty()) refuse("The equality delete file {} names no columns", file.path);
  const std::size_t first = column_ids_.size();
  for (const std::int32_t id : std::set(file.equality_ids.begin(), file.equality_ids.end())) {
    const Field* column = find_column_ever(table, id);
    if (column == nullptr || !column->type.is_primitive()) continue;
    const bool required =
        column->required && table.current_schema().find(id) == column && table.current_schema().parent(id) == nullptr;
    column_ids_.push_back(id);
    column_kinds_.push_back({.type = column->type.kind, .required = required});
    equality_columns_.insert(id);
  }
  column_stats_.resize(column_ids_.size());
  gather_stats(file.metrics, std::span(column_ids_).subspan(first), std::span(column_stats_).subspan(first), text_);
}

void DeleteIndex::add(const TableMetadata& table, const PartitionSpec& spec, const ManifestEntry& entry) {
  const ContentFile& file = entry.file;
  const auto number = static_cast<std::uint32_t>(files_.size());
  const auto first_column = static_cast<std::uint32_t>(column_ids_.size());
  if (file.content == FileContent::equality_deletes) {
    add_equality_columns(table, file);
    group(equality_by_partition_, is_unpartitioned(spec) ? "" : partition_key(spec.id, file.partition))
        .push_back(number);
  } else if (file.is_deletion_vector()) {
    if (!file.referenced_data_file) refuse("A deletion vector in {} names no data file", file.path);
    Group& vectors = group(vectors_by_path_, *file.referenced_data_file);
    if (!vectors.empty()) refuse("The data file {} has more than one deletion vector", *file.referenced_data_file);
    vectors.push_back(number);
  } else if (const std::string* path = file.sole_data_file()) {
    group(positions_by_path_, *path).push_back(number);
  } else {
    group(positions_by_partition_, partition_key(spec.id, file.partition)).push_back(number);
  }
  files_.push_back({.sequence_number = entry.sequence_number.value_or(0),
                    .first_column = first_column,
                    .column_count = static_cast<std::uint32_t>(column_ids_.size()) - first_column});
}

void DeleteIndex::seal() {
  for (Groups* groups : {&equality_by_partition_, &positions_by_partition_, &positions_by_path_}) {
    for (auto& [key, numbers] : *groups) {
      std::ranges::sort(numbers, {}, [&](std::uint32_t number) { return files_[number].sequence_number; });
    }
  }
}

std::span<const std::uint32_t> DeleteIndex::later(const Groups& groups, std::string_view key,
                                                  const DeleteTarget& target, bool inclusive) const {
  const auto found = groups.find(key);
  if (found == groups.end()) return {};
  const auto first = std::ranges::partition_point(found->second, [&](std::uint32_t number) {
    const std::int64_t deleted_at = files_[number].sequence_number;
    return inclusive ? deleted_at < target.sequence_number : deleted_at <= target.sequence_number;
  });
  return {first, found->second.end()};
}

bool DeleteIndex::may_share_rows(const File& deletes, const FileStats& data) const {
  for (std::size_t i = deletes.first_column; i < deletes.first_column + deletes.column_count; ++i) {
    const auto [type, required] = column_kinds_[i];
    if (!may_share_value(range_of(type, column_stats_[i]), range_of(type, data.of(column_ids_[i])), required)) {
      return false;
    }
  }
  return true;
}

std::size_t DeleteIndex::find(const DeleteTarget& target, std::vector<std::uint32_t>& numbers) const {
  std::size_t weighed = 0;
  for (const std::string_view key : {std::string_view(), target.partition}) {
    for (const std::uint32_t number : later(equality_by_partition_, key, target, false)) {
      ++weighed;
      if (may_share_rows(files_[number], target.stats)) numbers.push_back(number);
    }
  }
  const auto take = [&](const Groups& groups, std::string_view key) {
    const std::span<const std::uint32_t> found = later(groups, key, target, true);
    numbers.insert(numbers.end(), found.begin(), found.end());
    weighed += found.size();
    return !found.empty();
  };
  // A vector holds all the earlier position deletes of its file.
  if (!take(vectors_by_path_, target.path)) {
    take(positions_by_partition_, target.partition);
    take(positions_by_path_, target.path);
  }
  return weighed;
}

FileStats DeleteIndex::stats_of(std::uint32_t number) const {
  const File& file = files_[number];
  return {.columns = std::span(column_ids_).subspan(file.first_column, file.column_count),
          .stats = std::span(column_stats_).subspan(file.first_column, file.column_count)};
}

std::size_t DeleteIndex::memory_bytes() const {
  const std::size_t groups = equality_by_partition_.size() + positions_by_partition_.size() +
                             positions_by_path_.size() + vectors_by_path_.size();
  return text_.memory_bytes() + (groups * group_bytes) + (files_.capacity() * (sizeof(File) + sizeof(std::uint32_t))) +
         (column_stats_.capacity() * (sizeof(ColumnStats) + sizeof(ColumnKind) + sizeof(std::int32_t)));
}

}  // namespace nilas::iceberg
