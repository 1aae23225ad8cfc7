#include "maintenance/worker/request.h"

#include <numeric>

#include "base/error.h"
#include "catalog/objects.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/values/binary.h"

namespace nilas::maintenance {
namespace {

protocol::StoredFile locate(catalog::Catalog& catalog, const catalog::Entry& table, const iceberg::ContentFile& file) {
  if (const auto reason = why_not_rewritable(table, file)) {
    fail(ErrorKind::unsupported, "The file {} cannot be read: it is {}", file.path, *reason);
  }
  const std::string path(*table.path_of(file.path));
  std::optional<catalog::Object> object = catalog::find_object(catalog, table, path);
  if (!object) fail(ErrorKind::corrupt, "The file {} does not exist", file.path);
  return {file.path, table.key(path), std::move(object->content)};
}

protocol::DeleteFile describe_deletes(catalog::Catalog& catalog, const catalog::Entry& table,
                                      const iceberg::ContentFile& file, std::int64_t sequence_number) {
  protocol::DeleteFile deletes{
      .stored = locate(catalog, table, file), .rows = file.record_count, .sequence_number = sequence_number};
  if (file.is_deletion_vector()) {
    deletes.kind = protocol::DeleteKind::vector;
    deletes.referenced_data_file = *file.referenced_data_file;
    deletes.range = {*file.content_offset, *file.content_size_bytes};
  } else if (file.content == iceberg::FileContent::equality_deletes) {
    deletes.kind = protocol::DeleteKind::equality;
    deletes.equality_ids = file.equality_ids;
    std::ranges::sort(deletes.equality_ids);
  }
  return deletes;
}

iceberg::ByColumn<std::optional<std::string>> identities(const iceberg::TableMetadata& table, const FileGroup& group) {
  const iceberg::PartitionSpec& spec = spec_of(table, group.spec_id);
  const std::vector<iceberg::Type> types = partition_types(table, spec);
  iceberg::ByColumn<std::optional<std::string>> values;
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    if (spec.fields[i].transform.kind != iceberg::TransformKind::identity) continue;
    if (types[i].kind == iceberg::TypeKind::unknown) continue;
    const iceberg::Value& value = group.partition.at(i);
    values.emplace_back(spec.fields[i].source_id, iceberg::is_null(value)
                                                      ? std::nullopt
                                                      : std::optional(encode_value(types[i], iceberg::view_of(value))));
  }
  return values;
}

}  // namespace

std::string text_without_history(iceberg::TableMetadata table) {
  table.snapshots.clear();
  table.refs.clear();
  table.snapshot_log.clear();
  table.metadata_log.clear();
  table.statistics.clear();
  table.partition_statistics.clear();
  return serialize(table);
}

protocol::Request make_request(protocol::Task task, const WorkerSettings& settings, const catalog::Loaded& table) {
  return {.task = task,
          .storage_folder = settings.storage_folder,
          .storage_service = settings.storage_service,
          .memory_bytes = settings.memory_bytes,
          .table = text_without_history(table.metadata->table())};
}

protocol::Group group_to_rewrite(catalog::Catalog& catalog, const catalog::Loaded& table, const FileGroup& group) {
  protocol::Group described{.identities = identities(table.metadata->table(), group)};
  for (const auto& [entry, deletes] : group.inputs) {
    described.inputs.push_back({.stored = locate(catalog, table.entry, entry.file),
                                .rows = entry.file.record_count,
                                .sequence_number = entry.sequence_number.value_or(0),
                                .first_row_id = entry.file.first_row_id,
                                .nan_counts = entry.file.metrics.nan_value_counts,
                                .deletes = {deletes.begin(), deletes.end()}});
    std::ranges::sort(described.inputs.back().deletes);
  }
  for (const iceberg::ManifestEntry& entry : group.deletes) {
    described.deletes.push_back(describe_deletes(catalog, table.entry, entry.file, entry.sequence_number.value_or(0)));
  }
  return described;
}

protocol::Group group_to_carry_over(catalog::Catalog& catalog, const catalog::Loaded& table, const LateDeletes& late) {
  protocol::Group described;
  for (const iceberg::ContentFile& file : late.deletes) {
    invariant(file.content == iceberg::FileContent::position_deletes);
    described.deletes.push_back(describe_deletes(catalog, table.entry, file, 0));
  }
  std::vector<std::uint32_t> all(described.deletes.size());
  std::ranges::iota(all, 0U);
  for (const RewriteInput& input : late.group->inputs) {
    const iceberg::ContentFile& file = input.entry.file;
    described.inputs.push_back({.stored = {.uri = file.path}, .rows = file.record_count, .deletes = all});
  }
  for (const iceberg::ContentFile& file : late.rewritten->outputs) {
    described.outputs.push_back({file.path, file.record_count});
  }
  return described;
}

}  // namespace nilas::maintenance
