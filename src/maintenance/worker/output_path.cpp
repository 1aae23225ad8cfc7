#include "maintenance/worker/output_path.h"

#include <fmt/format.h>

#include "base/encoding.h"
#include "base/ids.h"
#include "iceberg/manifest/partition_type.h"
#include "iceberg/values/binary.h"
#include "iceberg/values/calendar.h"
#include "iceberg/values/json_value.h"

namespace nilas::maintenance {
namespace {

std::string data_folder(const catalog::Loaded& table) {
  const StringMap& properties = table.metadata->table().properties;
  for (const std::string_view name : {"write.data.path", "write.folder-storage.path"}) {
    const auto property = properties.find(name);
    if (property == properties.end()) continue;
    if (const auto path = table.entry.path_of(property->second)) {
      const std::string folder = iceberg::without_trailing_slashes(std::string(*path));
      return folder.empty() ? folder : folder + '/';
    }
  }
  return "data/";
}

std::string partition_text(iceberg::TransformKind transform, const iceberg::Type& type, const iceberg::Value& value) {
  using iceberg::floor_divide;
  if (iceberg::is_null(value) || !fits(type, iceberg::view_of(value))) return "null";
  if (const auto* count = std::get_if<std::int64_t>(&value)) {
    if (transform == iceberg::TransformKind::year) return std::to_string(1970 + *count);
    if (transform == iceberg::TransformKind::month) {
      const std::int64_t year = floor_divide(*count, 12);
      return fmt::format("{}-{:02}", 1970 + year, *count - (12 * year) + 1);
    }
    if (transform == iceberg::TransformKind::hour) {
      const std::int64_t day = floor_divide(*count, 24);
      return fmt::format("{}-{:02}", format_temporal(iceberg::TypeKind::date, day), *count - (24 * day));
    }
  }
  const json::value text = value_json(type, iceberg::view_of(value));
  return text.is_string() ? std::string(text.get_string()) : to_text(text);
}

std::string partition_folders(const iceberg::TableMetadata& table, std::int32_t spec_id,
                              const std::vector<iceberg::Value>& partition) {
  const iceberg::PartitionSpec& spec = spec_of(table, spec_id);
  const std::vector<iceberg::Type> types = partition_types(table, spec);
  std::string folders;
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    const std::string text = partition_text(spec.fields[i].transform.kind, types[i], partition.at(i));
    folders += percent_encode(spec.fields[i].name) + '=' + percent_encode(text) + '/';
  }
  return folders;
}

}  // namespace

std::string output_path(const catalog::Loaded& table, std::int32_t spec_id, const iceberg::ContentFile& file) {
  const std::string name =
      fmt::format("compacted-{}{}.{}", random_uuid(), file.content == iceberg::FileContent::data ? "" : "-deletes",
                  file.is_deletion_vector() ? "puffin" : "parquet");
  const std::string folder = data_folder(table);
  std::string path = folder + partition_folders(table.metadata->table(), spec_id, file.partition) + name;
  // The folders are only for people, so they give way to the limit on keys.
  return table.entry.prefix.size() + 1 + path.size() <= limits::key_bytes ? path : folder + name;
}

}  // namespace nilas::maintenance
