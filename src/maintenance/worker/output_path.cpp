#include "maintenance/worker/output_path.h"

#include <fmt/format.h>

#include "base/ids.h"
#include "iceberg/manifest/partition_text.h"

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
