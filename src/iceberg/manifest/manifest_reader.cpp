#include "iceberg/manifest/manifest_reader.h"

#include <algorithm>

#include "iceberg/avro/container.h"
#include "iceberg/manifest/field_ids.h"
#include "iceberg/manifest/partition_codec.h"
#include "iceberg/manifest/record_fields.h"

namespace nilas::iceberg {
namespace {

using avro::required;
namespace ids = field_ids;

const avro::Node* type_of(const avro::Node& record, std::int32_t id) {
  const auto field = std::ranges::find(record.fields, id, &avro::RecordField::id);
  return field != record.fields.end() ? field->type : nullptr;
}

/// Resets the entry, but keeps the memory of its strings and vectors.
void clear(ManifestEntry& entry) {
  ContentFile& file = entry.file;
  entry.snapshot_id = entry.sequence_number = entry.file_sequence_number = std::nullopt;
  file.first_row_id = file.content_offset = file.content_size_bytes = std::nullopt;
  file.content = FileContent::data;
  file.sort_order_id.reset();
  file.key_metadata.reset();
  file.referenced_data_file.reset();
  file.partition.clear();
  file.split_offsets.clear();
  file.equality_ids.clear();
  file.metrics.column_sizes.clear();
  file.metrics.value_counts.clear();
  file.metrics.null_value_counts.clear();
  file.metrics.nan_value_counts.clear();
  file.metrics.lower_bounds.clear();
  file.metrics.upper_bounds.clear();
}

class EntryReader {
 public:
  EntryReader(std::string_view bytes, const ManifestFile& manifest, const EntryParts& parts)
      : file_(bytes),
        manifest_(&manifest),
        parts_(parts),
        entry_record_(&record_with(file_.record(), {ids::status, ids::data_file})),
        file_record_(&record_with(*type_of(*entry_record_, ids::data_file),
                                  {ids::file_path, ids::file_format, ids::record_count, ids::file_size_in_bytes})),
        next_row_id_(manifest.first_row_id) {
    const avro::Node* partition = type_of(*file_record_, ids::partition);
    if (parts.partition != nullptr && partition != nullptr) partition_.emplace(*partition, *parts.partition);
  }

  bool next(ManifestEntry& entry) {
    avro::Decoder* in = file_.next();
    if (in == nullptr) return false;
    clear(entry);
    if (parts_.partition != nullptr) entry.file.partition.resize(parts_.partition->fields.size());
    read_entry(*in, entry);
    if ((entry.file.content == FileContent::data) != (manifest_->content == ManifestContent::data)) {
      refuse("Its entry for {} is not of the content that the manifest list states", entry.file.path);
    }
    inherit_numbers(entry);
    inherit_row_id(entry);
    return true;
  }

 private:
  void read_entry(avro::Decoder& in, ManifestEntry& entry) const {
    for (const avro::RecordField& field : entry_record_->fields) {
      const avro::Node& type = *field.type;
      switch (field.id) {
        case ids::status: entry.status = to_enum(required(in.int32(type)), EntryStatus::deleted, "status"); break;
        case ids::snapshot_id: entry.snapshot_id = in.int64(type); break;
        case ids::sequence_number: entry.sequence_number = in.int64(type); break;
        case ids::file_sequence_number: entry.file_sequence_number = in.int64(type); break;
        case ids::data_file:
          enter_record(in, type, *file_record_);
          for (const avro::RecordField& inner : file_record_->fields) read_file_field(in, inner, entry.file);
          break;
        default: in.skip(type);
      }
    }
  }

  void read_file_field(avro::Decoder& in, const avro::RecordField& field, ContentFile& file) const {
    const avro::Node& type = *field.type;
    switch (field.id) {
      case ids::content: file.content = to_enum(in.int32(type), FileContent::equality_deletes, "content"); break;
      case ids::file_path: file.path = required(in.text(type)); break;
      case ids::file_format: file.format = required(in.text(type)); break;
      case ids::partition: partition_ ? partition_->read(in, file.partition) : in.skip(type); break;
      case ids::record_count: file.record_count = required(in.int64(type)); break;
      case ids::file_size_in_bytes: file.size_bytes = required(in.int64(type)); break;
      case ids::column_sizes: read_columns(in, type, file.metrics.column_sizes); break;
      case ids::value_counts: read_columns(in, type, file.metrics.value_counts); break;
      case ids::null_value_counts: read_columns(in, type, file.metrics.null_value_counts); break;
      case ids::nan_value_counts: read_columns(in, type, file.metrics.nan_value_counts); break;
      case ids::lower_bounds: read_columns(in, type, file.metrics.lower_bounds); break;
      case ids::upper_bounds: read_columns(in, type, file.metrics.upper_bounds); break;
      case ids::key_metadata: file.key_metadata = in.text(type); break;
      case ids::split_offsets:
        in.items(type, [&](const avro::Node& item) { file.split_offsets.push_back(required(in.int64(item))); });
        break;
      case ids::equality_ids:
        in.items(type, [&](const avro::Node& item) { file.equality_ids.push_back(required(in.int32(item))); });
        break;
      case ids::sort_order_id: file.sort_order_id = in.int32(type); break;
      case ids::first_row_id: file.first_row_id = in.int64(type); break;
      case ids::referenced_data_file: file.referenced_data_file = in.text(type); break;
      case ids::content_offset: file.content_offset = in.int64(type); break;
      case ids::content_size_in_bytes: file.content_size_bytes = in.int64(type); break;
      default: in.skip(type);
    }
  }

  template <typename T>
  void read_columns(avro::Decoder& in, const avro::Node& type, ByColumn<T>& columns) const {
    if (!parts_.all_metrics && parts_.metrics_of.empty()) return in.skip(type);
    in.items(type, [&](const avro::Node& item) {
      const avro::Node& pair = in.branch(item);
      if (pair.fields.size() != 2) avro::Decoder::damaged("a map's entry is not a key and a value");
      const std::int32_t id = required(in.int32(*pair.fields[0].type));
      const auto keep = [&](const auto& value) {
        if (value && (parts_.all_metrics || std::ranges::binary_search(parts_.metrics_of, id))) {
          columns.emplace_back(id, *value);
        }
      };
      if constexpr (std::is_same_v<T, std::string>) {
        keep(in.text(*pair.fields[1].type));
      } else {
        keep(in.int64(*pair.fields[1].type));
      }
    });
  }

  void inherit_numbers(ManifestEntry& entry) const {
    if (!entry.snapshot_id) entry.snapshot_id = manifest_->added_snapshot_id;
    // A manifest written for v1 has no sequence numbers, and all of its entries have 0.
    const bool inherits = entry.status == EntryStatus::added || manifest_->sequence_number == 0;
    if (!entry.file_sequence_number && inherits) entry.file_sequence_number = manifest_->sequence_number;
    if (entry.sequence_number) return;
    if (!inherits && entry.is_live()) refuse("Its existing entry for {} has no sequence number", entry.file.path);
    entry.sequence_number = manifest_->sequence_number;
  }

  void inherit_row_id(ManifestEntry& entry) {
    ContentFile& file = entry.file;
    if (!next_row_id_ || file.content != FileContent::data) {
      file.first_row_id.reset();
    } else if (!file.first_row_id && entry.is_live()) {
      file.first_row_id = next_row_id_;
      if (__builtin_add_overflow(*next_row_id_, file.record_count, &*next_row_id_)) refuse("Its row ids overflow");
    }
  }

  avro::FileReader file_;
  const ManifestFile* manifest_;
  EntryParts parts_;
  const avro::Node* entry_record_;
  const avro::Node* file_record_;
  std::optional<PartitionDecoder> partition_;
  std::optional<std::int64_t> next_row_id_;
};

}  // namespace

void read_manifest(std::string_view bytes, const ManifestFile& manifest, const EntryParts& parts,
                   const std::function<void(ManifestEntry&)>& visit) {
  EntryReader reader = naming_file(manifest.path, [&] { return EntryReader(bytes, manifest, parts); });
  ManifestEntry entry;
  while (naming_file(manifest.path, [&] { return reader.next(entry); })) visit(entry);
}

}  // namespace nilas::iceberg
