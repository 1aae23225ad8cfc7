#include "iceberg/manifest/list_reader.h"

#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "iceberg/avro/container.h"
#include "iceberg/manifest/field_ids.h"
#include "iceberg/manifest/record_fields.h"

namespace nilas::iceberg {
namespace {

using avro::required;
namespace ids = field_ids;

PartitionSummary read_summary(avro::Decoder& in, const avro::Node& type) {
  const avro::Node* record = in.present(type, avro::Kind::record);
  if (record == nullptr) avro::Decoder::damaged("a partition summary is null");
  PartitionSummary summary{.contains_null = true};
  for (const avro::RecordField& field : record->fields) {
    switch (field.id) {
      case ids::contains_null: summary.contains_null = in.boolean(*field.type).value_or(true); break;
      case ids::contains_nan: summary.contains_nan = in.boolean(*field.type); break;
      case ids::lower_bound: summary.lower_bound = in.text(*field.type); break;
      case ids::upper_bound: summary.upper_bound = in.text(*field.type); break;
      default: in.skip(*field.type);
    }
  }
  return summary;
}

std::optional<std::vector<PartitionSummary>> read_summaries(avro::Decoder& in, const avro::Node& type) {
  const avro::Node* array = in.present(type, avro::Kind::array);
  if (array == nullptr) return std::nullopt;
  std::vector<PartitionSummary> summaries;
  in.items(*array, [&](const avro::Node& item) { summaries.push_back(read_summary(in, item)); });
  return summaries;
}

ManifestFile read_record(avro::Decoder& in, const avro::Node& record) {
  ManifestFile manifest;
  for (const avro::RecordField& field : record.fields) {
    const avro::Node& type = *field.type;
    switch (field.id) {
      case ids::manifest_path: manifest.path = required(in.text(type)); break;
      case ids::manifest_length: manifest.length = required(in.int64(type)); break;
      case ids::partition_spec_id: manifest.spec_id = required(in.int32(type)); break;
      case ids::manifest_content:
        manifest.content = to_enum(in.int32(type), ManifestContent::deletes, "manifest content");
        break;
      case ids::manifest_sequence_number: manifest.sequence_number = in.int64(type).value_or(0); break;
      case ids::min_sequence_number: manifest.min_sequence_number = in.int64(type).value_or(0); break;
      case ids::added_snapshot_id: manifest.added_snapshot_id = required(in.int64(type)); break;
      case ids::added_files_count: manifest.added.files = in.int32(type); break;
      case ids::existing_files_count: manifest.existing.files = in.int32(type); break;
      case ids::deleted_files_count: manifest.deleted.files = in.int32(type); break;
      case ids::added_rows_count: manifest.added.rows = in.int64(type); break;
      case ids::existing_rows_count: manifest.existing.rows = in.int64(type); break;
      case ids::deleted_rows_count: manifest.deleted.rows = in.int64(type); break;
      case ids::partitions: manifest.partitions = read_summaries(in, type); break;
      case ids::manifest_key_metadata: manifest.key_metadata = in.text(type); break;
      case ids::manifest_first_row_id: manifest.first_row_id = in.int64(type); break;
      default: in.skip(type);
    }
  }
  return manifest;
}

ManifestFile describe_manifest(const std::string& path, std::string_view bytes, std::int64_t snapshot_id) {
  return naming_file(path, [&] {
    const auto spec_id = parse_integer(avro::FileReader(bytes).header("partition-spec-id").value_or("0"));
    if (!spec_id || !std::in_range<std::int32_t>(*spec_id)) refuse("Its partition-spec-id is not a number");
    return ManifestFile{.path = path,
                        .length = static_cast<std::int64_t>(bytes.size()),
                        .spec_id = static_cast<std::int32_t>(*spec_id),
                        .added_snapshot_id = snapshot_id};
  });
}

}  // namespace

std::vector<ManifestFile> read_manifest_list(std::string_view bytes, std::string_view path) {
  return naming_file(path, [&] {
    avro::FileReader file(bytes);
    const avro::Node& record = record_with(
        file.record(), {ids::manifest_path, ids::manifest_length, ids::partition_spec_id, ids::added_snapshot_id});
    std::vector<ManifestFile> manifests;
    std::size_t memory = 0;
    while (avro::Decoder* in = file.next()) {
      memory += manifests.emplace_back(read_record(*in, record)).memory_bytes();
      if (memory > limits::decoded_manifest_bytes) {
        refuse("It takes more than {} bytes of memory", limits::decoded_manifest_bytes);
      }
    }
    return manifests;
  });
}

std::vector<ManifestFile> read_manifests_of(const Snapshot& snapshot, const ReadFile& read_file) {
  const SnapshotDetails details = snapshot.details();
  if (!details.manifest_list.empty())
    return read_manifest_list(read_file(details.manifest_list), details.manifest_list);
  std::vector<ManifestFile> manifests;
  manifests.reserve(details.manifests.size());
  for (const std::string& path : details.manifests) {
    manifests.push_back(describe_manifest(path, read_file(path), snapshot.id));
  }
  return manifests;
}

}  // namespace nilas::iceberg
