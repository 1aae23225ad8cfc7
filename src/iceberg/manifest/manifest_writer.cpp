#include "iceberg/manifest/manifest_writer.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/limits.h"
#include "iceberg/manifest/avro_types.h"
#include "iceberg/manifest/partition_codec.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/values/binary.h"

namespace nilas::iceberg {
namespace {

/// v1 requires a block size, which nothing reads.
constexpr std::int64_t v1_block_size_bytes = 64 * limits::mib;

avro::FileWriter start_file(const TableMetadata& table, const ManifestFile& manifest, std::span<const Type> types) {
  const PartitionSpec& spec = spec_of(table, manifest.spec_id);
  const Schema& schema = table.current_schema();
  return {avro_types::manifest(table.format_version, partition_avro_type(spec, types)),
          {{"schema", schema.json_text()},
           {"schema-id", std::to_string(schema.id())},
           {"partition-spec", to_text(spec_json(spec).at("fields"))},
           {"partition-spec-id", std::to_string(spec.id)},
           {"format-version", std::to_string(table.format_version)},
           {"content", manifest.content == ManifestContent::data ? "data" : "deletes"}},
          avro_types::codec_for(table.properties)};
}

template <typename T>
void write_columns(avro::Encoder& out, const ByColumn<T>& columns) {
  if (!out.present(!columns.empty())) return;
  out.items(columns, [&](const auto& column) {
    out.integer(column.first);
    if constexpr (std::is_same_v<T, std::string>) {
      out.bytes(column.second);
    } else {
      out.integer(column.second);
    }
  });
}

template <typename T>
void write_integers(avro::Encoder& out, const std::vector<T>& integers) {
  if (out.present(!integers.empty())) out.items(integers, [&](T integer) { out.integer(integer); });
}

void write_file(avro::Encoder& out, std::int32_t version, std::span<const Type> types, const ContentFile& file) {
  if (version >= 2) out.integer(static_cast<std::int64_t>(file.content));
  out.bytes(file.path);
  out.bytes(file.format);
  write_partition(out, types, file.partition);
  out.integer(file.record_count);
  out.integer(file.size_bytes);
  if (version == 1) out.integer(v1_block_size_bytes);
  write_columns(out, file.metrics.column_sizes);
  write_columns(out, file.metrics.value_counts);
  write_columns(out, file.metrics.null_value_counts);
  write_columns(out, file.metrics.nan_value_counts);
  write_columns(out, file.metrics.lower_bounds);
  write_columns(out, file.metrics.upper_bounds);
  out.optional_bytes(file.key_metadata);
  write_integers(out, file.split_offsets);
  if (version >= 2) write_integers(out, file.equality_ids);
  out.optional_integer(file.sort_order_id);
  if (version >= 3) out.optional_integer(file.first_row_id);
  if (version >= 2) out.optional_bytes(file.referenced_data_file);
  if (version >= 3) out.optional_integer(file.content_offset);
  if (version >= 3) out.optional_integer(file.content_size_bytes);
}

}  // namespace

ManifestWriter::ManifestWriter(const TableMetadata& table, std::int32_t spec_id, ManifestContent content,
                               std::int64_t snapshot_id)
    : format_version_(table.format_version),
      manifest_{.spec_id = spec_id,
                .content = content,
                .sequence_number = unassigned_sequence_number,
                .min_sequence_number = unassigned_sequence_number,
                .added_snapshot_id = snapshot_id,
                .added = {.files = 0, .rows = 0},
                .existing = {.files = 0, .rows = 0},
                .deleted = {.files = 0, .rows = 0}},
      partition_types_(partition_types(table, spec_of(table, spec_id))),
      ranges_(partition_types_.size()),
      file_(start_file(table, manifest_, partition_types_)) {}

void ManifestWriter::check(const ManifestEntry& entry) const {
  const ContentFile& file = entry.file;
  if ((file.content == FileContent::data) != (manifest_.content == ManifestContent::data)) {
    refuse("A manifest holds data files or delete files, so this one cannot hold {}", file.path);
  }
  if (format_version_ < (file.is_deletion_vector() ? 3 : file.content != FileContent::data ? 2 : 1)) {
    refuse("Format version {} cannot hold {}", format_version_, file.path);
  }
  if (entry.status != EntryStatus::added && (!entry.snapshot_id || (format_version_ >= 2 && !entry.sequence_number))) {
    refuse("The entry for {} is not new, so it needs a snapshot id and a sequence number", file.path);
  }
  if (!std::ranges::equal(partition_types_, file.partition,
                          [](const Type& type, const Value& value) { return fits(type, view_of(value)); })) {
    refuse("The partition of {} does not fit spec {}", file.path, manifest_.spec_id);
  }
}

void ManifestWriter::summarize(const ManifestEntry& entry) {
  EntryCounts& counts = entry.status == EntryStatus::added      ? manifest_.added
                        : entry.status == EntryStatus::existing ? manifest_.existing
                                                                : manifest_.deleted;
  std::int64_t rows = 0;
  if (__builtin_add_overflow(counts.rows.value_or(0), entry.file.record_count, &rows)) {
    refuse("The record count of {} overflows its manifest's", entry.file.path);
  }
  counts = {.files = counts.files.value_or(0) + 1, .rows = rows};

  std::int64_t& lowest = manifest_.min_sequence_number;
  if (entry.is_live() && entry.sequence_number) {
    lowest = lowest == unassigned_sequence_number ? *entry.sequence_number : std::min(lowest, *entry.sequence_number);
  }
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    FieldRange& range = ranges_[i];
    const ValueView value = view_of(entry.file.partition[i]);
    range.has_null = range.has_null || is_null(value);
    range.has_nan = range.has_nan || is_nan(value);
    if (is_null(value) || is_nan(value)) continue;
    if (is_null(range.lower) || compare(value, view_of(range.lower)) < 0) range.lower = copy_of(value);
    if (compare(value, view_of(range.upper)) > 0) range.upper = copy_of(value);
  }
}

void ManifestWriter::add(const ManifestEntry& entry) {
  check(entry);
  summarize(entry);
  avro::Encoder out = file_.next();
  out.integer(static_cast<std::int64_t>(entry.status));
  out.optional_integer(entry.snapshot_id.value_or(manifest_.added_snapshot_id));
  if (format_version_ >= 2) {
    out.optional_integer(entry.sequence_number);
    out.optional_integer(entry.file_sequence_number);
  }
  write_file(out, format_version_, partition_types_, entry.file);
}

WrittenManifest ManifestWriter::finish(std::string path) && {
  std::vector<PartitionSummary> summaries;
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const FieldRange& range = ranges_[i];
    PartitionSummary& summary = summaries.emplace_back(range.has_null, range.has_nan);
    if (is_null(range.lower)) continue;
    summary.lower_bound = encode_value(partition_types_[i], view_of(range.lower));
    summary.upper_bound = encode_value(partition_types_[i], view_of(range.upper));
  }
  // Java orders UUIDs as signed numbers and the spec as unsigned bytes, so any range would mislead some reader.
  const auto misleads = [&](std::size_t i) {
    return partition_types_[i].kind == TypeKind::uuid && summaries[i].lower_bound != summaries[i].upper_bound;
  };
  if (std::ranges::none_of(std::views::iota(std::size_t{0}, summaries.size()), misleads)) {
    manifest_.partitions = std::move(summaries);
  }
  std::string bytes = std::move(file_).finish();
  manifest_.path = std::move(path);
  manifest_.length = static_cast<std::int64_t>(bytes.size());
  return {.bytes = std::move(bytes), .file = std::move(manifest_)};
}

}  // namespace nilas::iceberg
