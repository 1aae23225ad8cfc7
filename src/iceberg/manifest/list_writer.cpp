#include "iceberg/manifest/list_writer.h"

#include "base/error.h"
#include "iceberg/avro/container.h"
#include "iceberg/manifest/avro_types.h"
#include "iceberg/manifest/manifest_writer.h"

namespace nilas::iceberg {
namespace {

avro::FileWriter start_file(const TableMetadata& table, const ListOwner& owner) {
  StringMap header{{"snapshot-id", std::to_string(owner.snapshot_id)},
                   {"parent-snapshot-id", owner.parent_id ? std::to_string(*owner.parent_id) : "null"},
                   {"format-version", std::to_string(table.format_version)}};
  if (table.format_version >= 2) header["sequence-number"] = std::to_string(owner.sequence_number);
  if (table.format_version >= 3) header["first-row-id"] = std::to_string(owner.first_row_id);
  return {avro_types::manifest_list(table.format_version), avro::Header(header.begin(), header.end()),
          avro_types::codec_for(table.properties)};
}

void write_counts(avro::Encoder& out, std::int32_t version, const ManifestFile& manifest) {
  const auto write = [&](std::optional<std::int64_t> count) {
    if (version == 1) return out.optional_integer(count);
    if (!count) refuse("The manifest {} lacks the counts that format version {} requires", manifest.path, version);
    out.integer(*count);
  };
  for (const EntryCounts* counts : {&manifest.added, &manifest.existing, &manifest.deleted}) write(counts->files);
  for (const EntryCounts* counts : {&manifest.added, &manifest.existing, &manifest.deleted}) write(counts->rows);
}

void write_summaries(avro::Encoder& out, const std::optional<std::vector<PartitionSummary>>& summaries) {
  if (!out.present(summaries.has_value()) || !summaries) return;
  out.items(*summaries, [&](const PartitionSummary& summary) {
    out.boolean(summary.contains_null);
    if (out.present(summary.contains_nan.has_value())) out.boolean(summary.contains_nan == true);
    out.optional_bytes(summary.lower_bound);
    out.optional_bytes(summary.upper_bound);
  });
}

std::optional<std::int64_t> assign_row_ids(const ManifestFile& manifest, std::int64_t& next_row_id) {
  if (manifest.content != ManifestContent::data || manifest.first_row_id) return manifest.first_row_id;
  const std::int64_t first = next_row_id;
  for (const EntryCounts* counts : {&manifest.added, &manifest.existing}) {
    const std::int64_t rows = counts->rows.value_or(0);
    if (rows < 0 || __builtin_add_overflow(next_row_id, rows, &next_row_id)) {
      refuse("The manifest {} has an impossible number of rows", manifest.path);
    }
  }
  return first;
}

}  // namespace

WrittenList write_manifest_list(const TableMetadata& table, const ListOwner& owner,
                                std::span<const ManifestFile> manifests) {
  const std::int32_t version = table.format_version;
  avro::FileWriter file = start_file(table, owner);
  std::int64_t next_row_id = owner.first_row_id;
  for (const ManifestFile& manifest : manifests) {
    if (version == 1 && manifest.content != ManifestContent::data) {
      refuse("Format version 1 cannot hold the delete manifest {}", manifest.path);
    }
    avro::Encoder out = file.next();
    out.bytes(manifest.path);
    out.integer(manifest.length);
    out.integer(manifest.spec_id);
    if (version >= 2) {
      out.integer(static_cast<std::int64_t>(manifest.content));
      for (const std::int64_t number : {manifest.sequence_number, manifest.min_sequence_number}) {
        out.integer(number == unassigned_sequence_number ? owner.sequence_number : number);
      }
    }
    out.integer(manifest.added_snapshot_id);
    write_counts(out, version, manifest);
    write_summaries(out, manifest.partitions);
    out.optional_bytes(manifest.key_metadata);
    if (version >= 3) out.optional_integer(assign_row_ids(manifest, next_row_id));
  }
  return {.bytes = std::move(file).finish(), .added_rows = next_row_id - owner.first_row_id};
}

}  // namespace nilas::iceberg
